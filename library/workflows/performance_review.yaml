title: Performance reviews
description: Write-ups for a manager's reports, calibrated against one another, with notes for each conversation.
section: People
minutes: 5
runTitle: "Performance reviews: {{review_period}}"

inputs:
  - name: review_period
    type: line
    required: true
    help: The period under review.
    sample: H2 2026
  - name: manager_role
    label: Manager's role
    type: line
    required: true
    help: Whose reports these are.
    sample: Head of Engineering
  - name: direct_reports
    required: true
    minLength: 40
    help: "For each person: level, goals, results and examples."
    sample: |
      Ana, senior engineer: led the onboarding rebuild, which cut setup from 45 days to 28; mentors two people.
      Ben, engineer: missed three of five dates on payments and raised the delays late; good code reviews.
      Chi, engineer, joined in September: shipped two connectors.
  - name: calibration_rubric
    help: Your ratings and levels, if you have them.
    sample: Below, meets or exceeds expectations, on results, craft and collaboration.
  - name: team_context
    help: What was outside people's control.
    sample: The scope of payments changed twice.
  - name: promotion_candidates
    help: Who is being considered, and for what.
    sample: Ana, for staff engineer.

steps:
  - id: rubric
    title: The standard
    description: What each rating means, fixed before anyone is rated.
    agent: chro
    search: career levels performance rubric values
    prompt: |
      Set the standard before judging anyone. Use the company's rubric if there is one, and otherwise propose a short one. For each level on
      this team, describe each rating by results and behaviour that could be observed. Say how to treat a partial period, leave and goals
      that changed. Rate nobody.
  - id: per_report_writeups
    title: The write-ups
    description: One for each person, from evidence.
    agent: chro
    needs: [rubric]
    search: goals {{review_period}} feedback
    prompt: |
      Write one review for each person, addressed to them: results against expectations, two strengths, and the one or two changes that
      matter most, each as a situation, what they did and its effect. Propose a rating against the standard. Use only the examples given;
      where they are too thin, write the question that the manager must answer. Describe conduct and never personality. Mention no
      colleague's rating, and nothing of health, family, age or leave.
  - id: calibration_view
    title: Calibration
    description: The ratings side by side, checked for bias.
    agent: chro
    needs: [rubric, per_report_writeups]
    search: promotion criteria
    prompt: |
      Put the ratings side by side with the strongest evidence for each. Challenge them: is like work rated alike, has a recent or visible
      event outweighed the period, is anyone blamed for circumstances? Force no curve on a small team. Change a rating if you must, and say
      why. Judge each promotion by sustained work at the next level, and name what is missing. Flag any low rating that would come as a
      surprise.
  - id: talking_points
    title: The conversations
    description: How to open, what to ask and what to agree.
    agent: chro
    needs: [per_report_writeups, calibration_view]
    search: feedback conversation improvement plan
    prompt: |
      For each person give the opening sentences, with the calibrated rating in them; the one message that they must leave with; two
      questions to ask; their likeliest objection with a fair reply; and what to agree, by when. Note what the manager must not promise on
      pay or promotion.

document: |
  These are drafts for the manager, who owns the judgement. First a part headed as for the manager only: calibration, missing evidence and
  the talking points. Then each person's review under its own heading, with the calibrated rating, fit to be copied out and handed over: it
  must say nothing about anyone else.
