moot_protocol: 1
name: sealed-vote
description: The opening of a panel and no more, to compare with a protocol that holds no vote.
steps:
  - {id: frame, ask: frame, role: planner}
  - {id: team, select: team}
  - {id: research, retrieve: question}
  - id: sealed
    for_each: analysts
    steps:
      - {ask: ballot, sees: sealed}
  - {tally: round}
