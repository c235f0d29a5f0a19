# moot eval --suite suites/basic.yaml --model extractive
# A smoke test over invented evidence, with model-labelled answers. It shows that a set-up works, not how well.
moot_suite: 1
suite_name: basic
cases:
  - id: claims-are-checked
    question: Should we move our job queue from PostgreSQL to Redis?
    evidence: ../examples/job-queue
    expected:
      run_aborted: false
      min_evidence_count: 3
      min_supported_claims_count: 3

  - id: open-question
    question: What went wrong in the Redis trial?
    evidence: ../examples/job-queue/incident-review.md
    expected:
      min_supported_claims_count: 1

  - id: cheaper-hosting
    question: Which job queue is cheaper to run?
    evidence: ../examples/job-queue/costs.md
    options: [Redis, PostgreSQL]
    weights: {cost: 1}
    answer: PostgreSQL
    expected:
      min_key_claims_count: 1

  - id: keeps-every-job
    question: Which job queue is less likely to lose an invoice job?
    evidence: ../examples/job-queue
    options: [PostgreSQL, Redis]
    weights: {reliability: 1}
    answer: PostgreSQL

  - id: faster
    question: Which job queue is faster?
    evidence: ../examples/job-queue/benchmark.md
    options: [PostgreSQL, Redis]
    weights: {performance: 1}
    answer: Redis

  - id: trial-lost-jobs
    question: Did the Redis trial lose jobs during the failover?
    evidence: ../examples/job-queue/incident-review.md
    options: [yes, no]
    answer: yes
