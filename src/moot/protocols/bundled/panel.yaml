moot_protocol: 1
name: panel
description: Personas answer sealed, then discuss; editors synthesise. For open questions and code review.
steps:
  - {id: frame, ask: frame, role: planner}
  # The framing call does not see the code, so it cannot tell whether a review is clear.
  - {id: intake, gate: intake, when: not clear and kind != "review", waits: true}
  - {id: reframe, ask: frame, role: planner, when: clarified}
  - {id: scope, gate: scope, when: kind == "choice"}
  - {id: team, select: team}
  - {id: approve-team, gate: team}
  - {id: access, gate: evidence, when: has_sources}
  - id: review
    when: kind == "review"
    sequence:
      - {id: context, retrieve: question, when: has_evidence}
      - for_each: analysts
        steps:
          - for_each: code
            steps:
              - {ask: review}
      - {tally: round}
  - id: deliberate
    when: kind != "review"
    sequence:
      - {id: research, retrieve: question}
      - id: sealed
        for_each: analysts
        steps:
          - {ask: ballot, sees: sealed}
          - {check: early}
      - {check: claims}
      - {tally: round}
      - {id: signal, gate: signal, when: signals > 0, waits: true}
      # The last ballot is the dissent check.
      - id: discuss
        repeat: further_rounds
        until: settled
        steps:
          - for_each: analysts
            steps:
              - {ask: ballot, sees: anonymous}
              - {check: early}
          - {check: claims}
          - {tally: round}
      - {id: counter-evidence, retrieve: against}
      - {id: disputes, check: disputes}
  - {id: count, tally: final}
  - {id: tradeoff, gate: tradeoff, when: close_call, waits: true}
  - id: edit
    for_each: editors
    in_order: true
    steps:
      - {ask: synthesis, sees: anonymous}
  - id: fairness
    when: review_draft
    for_each: dissenters
    steps:
      - {ask: fairness}
  - {id: signoff, gate: signoff}
