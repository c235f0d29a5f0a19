moot_protocol: 1
name: tree
description: Options are proposed, researched, attacked, refined, scored and pruned. For choosing among options.
gates_enabled: true
steps:
  - {id: plan, ask: frame, role: planner, children: 3}
  - {id: intake, gate: intake, when: not clear}
  - {id: replan, ask: frame, role: planner, children: 3, when: clarified}
  - {id: scope, gate: scope}
  - {id: access, gate: evidence, when: has_sources}
  - {id: survey, retrieve: question}
  - id: branches
    for_each: options
    steps:
      - {id: propose, ask: proposal, role: proposer}
      - id: research
        when: has_evidence
        sequence:
          - {ask: queries, role: researcher}
          - {retrieve: branch}
          - {ask: research, role: researcher}
      - {id: validate, check: claims}
      - {id: attack, ask: attack, role: redteam}
      - {id: validate-attack, check: claims}
  - {id: prune, select: branches, keep: 2, rule: score_only, dominance: 1.5}
  - id: refine
    when: not dominant
    for_each: options
    steps:
      - repeat: 2
        until: (open_objections == 0 and unsupported_claims == 0) or score_change < 0.02
        steps:
          - {score: branch}
          - {ask: refinement, role: refiner}
          - {check: claims}
  - {id: counter-evidence, retrieve: against}
  - {id: disputes, check: disputes}
  - {id: reduce, merge: promote_single}
  - {id: tradeoff, gate: tradeoff, when: close_call}
  - {id: signoff, gate: signoff}
