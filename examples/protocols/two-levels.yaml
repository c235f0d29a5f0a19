# In Delibera's dialect: options, with sub-plans and risks under those that earn them, and then refinement.
name: two_levels
protocol_version: v1
max_depth: 2
gates_enabled: true
expand_rules:
  - {id: options, at_step_id: plan, child_kind: option, max_children: 3, depth: 1}
  - id: plans
    at_step_id: validate
    child_kind: plan
    max_children: 1
    depth: 2
    condition: evidence_coverage > 0.5
    min_quality: 0.55
  - id: risks
    at_step_id: redteam
    child_kind: risk
    max_children: 1
    depth: 2
    source: agent_output
    condition: blocking_objections > 0
branch_pipeline:
  - {id: propose, kind: work, step_name: PROPOSE, role: proposer}
  - {id: research, kind: work, step_name: RESEARCH, role: researcher}
  - {id: validate, kind: validate, step_name: CLAIM_CHECK}
  - {id: redteam, kind: work, step_name: REDTEAM, role: redteam}
  - {id: score, kind: score}
refine_loop:
  - {id: refine, kind: work, step_name: REFINE, role: refiner}
  - {id: revalidate, kind: validate, step_name: CLAIM_CHECK}
prune: {rule: score_only, keep_k: 2}
reduce: {rule: merge_artifacts}
convergence: {max_rounds: 2, dominance_threshold: 4, weak_threshold: 3, score_epsilon: 0.01}
