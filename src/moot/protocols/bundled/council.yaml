moot_protocol: 1
name: council
description: A charter's members state, discuss and dissent. For governing a standing team of agents.
team: charter
steps:
  - {id: frame, ask: frame, role: planner}
  - {id: team, select: team}
  - {id: research, retrieve: question}
  - id: opening
    for_each: analysts
    steps:
      - {ask: ballot, sees: sealed}
      - {check: early}
  - {id: check-opening, check: claims}
  - {id: count-opening, tally: round}
  - {id: signal, gate: signal, when: signals > 0, waits: true, needs_person: true}
  - id: discussion
    when: not unanimous
    sequence:
      - for_each: analysts
        steps:
          - {ask: ballot, sees: anonymous}
          - {check: early}
      - {check: claims}
      - {tally: round}
  # Every member is asked, however the count stands: silence is not support.
  - id: dissent-check
    for_each: analysts
    steps:
      - {ask: ballot, sees: anonymous}
      - {check: early}
  - {id: check-final, check: claims}
  - {id: count-final, tally: round}
  - {id: counter-evidence, retrieve: against}
  - {id: disputes, check: disputes}
  - {id: count, tally: final}
  - {id: tradeoff, gate: tradeoff, when: close_call, waits: true}
  - id: edit
    for_each: editors
    in_order: true
    steps:
      - {ask: synthesis, sees: anonymous}
  - {id: signoff, gate: signoff}
