moot_protocol: 1
name: council
description: A charter's members state, discuss and dissent. For governing a standing team of agents.
team: charter
steps:
  # 1. State it as a question.
  - {id: frame, ask: frame, role: planner}
  - {id: team, select: team}
  - {id: access, gate: evidence, when: has_sources}
  - {id: research, retrieve: question}
  # 2. Sealed opening positions.
  - id: opening
    for_each: analysts
    steps:
      - {ask: ballot, sees: sealed}
      - {check: early}
  - {id: check-opening, check: claims}
  - {id: count-opening, tally: round}
  - {id: signal, gate: signal, when: signals > 0, waits: true, needs_person: true}
  # 3. Discussion of positions, not members.
  - id: discussion
    for_each: analysts
    steps:
      - {ask: ballot, sees: anonymous}
      - {check: early}
  - {id: check-discussion, check: claims}
  - {id: count-discussion, tally: round}
  # 4. Every member is asked, however the count stands: silence is not support.
  - id: dissent-check
    for_each: analysts
    steps:
      - ask: ballot
        sees: anonymous
        prompt: |
          {% include "_question" %}
          {% include "_options" %}
          {% include "_evidence" %}
          {% include "_claim_rules" %}
          ---
          {% include "_dissent_check" %}
      - {check: early}
  - {id: check-final, check: claims}
  - {id: count-final, tally: round}
  # 5. Decision and record.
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
