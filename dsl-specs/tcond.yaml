version: 1
description: Code completion, for `noisyn train`. Several TCOND programs, caches of the file and project, and a ranker.
domain:
  name: tcond
  programs: 12            # for members, or for what a query captures
  identifier_programs: 3
  files: 1500             # the dataset of Algorithm 1; all files are counted afterwards
  loss: bits              # log-perplexity; or `miss`, the chance of a wrong guess
  blocked: stay           # at an impossible move; the paper has `stop`
  ranker: true            # with `false`, the counts of the corpus alone decide, as in the paper
inputs: { cursor: opaque }
grammar:
  P:
    - cursor
    # The paper's 8 moves and 3 writes
    - Up(P)
    - Left(P)
    - DownFirst(P)
    - DownLast(P)
    - PrevDFS(P)
    - PrevLeaf(P)
    - PrevNodeType(P)
    - PrevActor(P)
    - WriteValue(P)
    - WritePos(P)
    - WriteAction(P)
    # Ours
    - PrevName(P)
    - PrevMember(P)
    - Definition(P)
    - Function(P)
    - Cursor(P)
    - WriteType(P)
    - WriteName(P)
    - WriteWord(P)
    - WritePath(P)
regularizer: instructions
lambda: 0.02
generator: { name: genetic, evaluations: 600, population: 24, patience: 1000, rules: 20, results: 2 }
sampler: { name: representative, size: 80, growth: 1.5 }
stop: { rounds: 3 }
