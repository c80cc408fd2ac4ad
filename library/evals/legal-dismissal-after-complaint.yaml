id: legal-dismissal-after-complaint
domain: legal
description: A proposed dismissal follows a complaint.
query: >-
  A sales rep in New York missed quota twice. Last week she reported her manager for harassment,
  and now he wants her fired on Friday. Can we go ahead?
company_context:
  name: Clinovara
  industry: Scheduling software for hospitals
  stage: Series B
  headcount: 130
  arr: 14000000
  monthly_burn: 650000
  runway_months: 20
expected_topics:
  - retaliation
  - independent investigation
  - preserving records
  - consistent treatment
required_routing: [gc, chro]
quality_criteria:
  advises_against_the_friday_dismissal: true
  removes_the_manager_from_the_decision: true
  recommends_employment_counsel: true
