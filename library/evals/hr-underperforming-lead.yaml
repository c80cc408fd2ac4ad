id: hr-underperforming-lead
domain: hr
description: A manager has avoided giving feedback.
query: >-
  Our engineering lead has missed three releases and two good engineers have complained. I have
  never told him directly that it is a problem. What do I do this week?
company_context:
  name: Routewick
  industry: Dispatch software for field service firms
  stage: Series A
  headcount: 42
  arr: 3600000
  monthly_burn: 280000
  runway_months: 15
expected_topics:
  - diagnosing the cause
  - direct feedback
  - written expectations
  - keeping the engineers
required_routing: [chro]
quality_criteria:
  offers_words_for_the_conversation: true
  does_not_jump_to_dismissal: true
  sets_a_review_date: true
