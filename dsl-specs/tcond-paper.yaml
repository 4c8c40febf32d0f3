version: 1
description: Code completion as in the paper, for `noisyn train`. One TCOND program for members, with no caches or ranker.
domain: { name: tcond, programs: 1, identifier_programs: 0, files: 4000, blocked: stop, ranker: false }
inputs: { cursor: opaque }
grammar:
  P:
    - cursor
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
regularizer: instructions
lambda: 0.05
generator: { name: genetic, evaluations: 600, population: 24, patience: 30, rules: 20, results: 2 }
sampler: { name: representative, size: 100, growth: 1.5 }
stop: { rounds: 7 }
