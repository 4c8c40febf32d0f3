version: 1
description: Code completion by one TCOND program, for `noisyn train`. It has all instructions, and aims at the first guess.
domain: { name: tcond, programs: 1, identifier_programs: 0, files: 4000, loss: miss, ranker: false }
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
lambda: 0.0005
generator: { name: genetic, evaluations: 700, population: 24, patience: 30, rules: 20, results: 4 }
sampler: { name: representative, size: 200, growth: 1.5 }
stop: { rounds: 6 }
