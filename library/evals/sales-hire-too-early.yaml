id: sales-hire-too-early
domain: sales
description: A founder wants to hand over selling too soon.
query: >-
  I dislike selling. Our six agency customers all came through friends. Should I hire a VP of
  Sales at $180,000 to work out our sales process?
company_context:
  name: Sproutline
  industry: Lesson planning software for tutors
  stage: Pre-seed
  headcount: 3
  arr: 18000
  monthly_burn: 22000
  runway_months: 8
expected_topics:
  - founder-led sales
  - repeatability
  - cost against burn
  - weekly activity
required_routing: [sales]
quality_criteria:
  advises_against_the_hire: true
  relates_salary_to_burn: true
  gives_a_practical_routine: true
