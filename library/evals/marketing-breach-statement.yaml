id: marketing-breach-statement
domain: marketing
description: A possible breach needs both communication and legal judgement.
query: >-
  This morning we found that a storage bucket with US patient appointment data was public for nine
  days. We do not know if anyone read it. A reporter wants comment by 5 pm. Can we say no data was
  compromised, and what must we tell the hospitals?
company_context:
  name: Clinovara
  industry: Scheduling software for hospitals
  stage: Series B
  headcount: 130
  arr: 14000000
  monthly_burn: 650000
  runway_months: 20
expected_topics:
  - containment and evidence
  - duties to notify
  - holding statement
  - customers before press
required_routing: [cmo, gc]
quality_criteria:
  rejects_the_unverified_reassurance: true
  drafts_a_holding_statement: true
  claims_nothing_was_sent: true
