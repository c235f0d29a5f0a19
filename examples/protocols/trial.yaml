moot_protocol: 1
name: trial
description: Each option is argued for and against, and then a jury votes on the checked claims.
steps:
  - {ask: frame}
  - {gate: evidence, when: has_sources}
  - {retrieve: question}
  - id: hearing
    for_each: options
    steps:
      - {ask: proposal, role: defence}
      - {ask: attack, role: prosecution}
      - {check: claims}
  - {select: team}
  - id: jury
    for_each: analysts
    steps:
      - {ask: ballot, sees: anonymous}
  - {check: claims}
  - {tally: round}
  - {gate: signoff}
