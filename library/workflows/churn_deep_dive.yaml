title: Churn deep dive
description: Who leaves, when and why, and which remedies repay their cost.
section: Growth & GTM
minutes: 4
runTitle: Churn deep dive

inputs:
  - name: overview
    required: true
    minLength: 30
    help: What has changed, and since when.
    sample: Monthly customer churn rose from 1.2% to 1.9% over three quarters. We have 212 customers and $350K MRR.
  - name: cohort_data
    help: Retention by segment or channel. The bridge and the cohorts by month are taken from the books.
    sample: |
      Still customers after six months: 2025 H1 cohort 37 of 40; 2025 H2 41 of 48; 2026 Q1 22 of 30. Of the 8 lost from 2026 Q1, 7 were on
      the $600 plan.
  - name: qualitative_signal
    help: What those who left said.
    sample: Most say that it cost too much. Five of the last eight never connected a second carrier.
  - name: interventions_already_tried
    help: What you tried, and what came of it.
    sample: A 20% discount on cancelling. Four took it, and three of them left later.

steps:
  - id: diagnosis
    title: Diagnosis
    description: Where the loss sits, and its likeliest causes.
    agent: cpo
    search: churn cohort retention cancellation reasons usage
    prompt: |
      Separate lost customers from lost revenue, downgrades from cancellations, and failed payments from choices. Compare cohorts at the
      same age, and check whether a change in the mix of customers explains the rise. Early loss points to fit or onboarding; late loss to
      value, a departed champion or a rival. Trust behaviour over stated reasons, since price is the polite excuse. Rank at most three
      causes, each with the evidence for and against and the counts behind it. Chart the cohorts if a table holds them.
  - id: interventions
    title: Remedies
    description: One for each cause, aimed before the decision to leave.
    agent: cmo
    needs: [diagnosis]
    search: onboarding lifecycle customer success win-back
    prompt: |
      For each cause propose a remedy with its audience, the behaviour that triggers it, the message or offer, and its cost. Act at the
      point where customers disengage, long before they cancel. Explain why earlier attempts failed before proposing anything like them. Say
      which customers we should stop acquiring, and which we should let go.
  - id: financial
    title: What it is worth
    description: The cost of churn, and the payback of each remedy.
    agent: cfo
    needs: [diagnosis, interventions]
    search: MRR gross margin acquisition cost
    prompt: |
      Compound the present and the earlier churn over twelve months, and give the difference in revenue and gross profit, using the revenue
      of those who actually leave. For each remedy give the customers that it must save to pay for itself, counting discounts given to those
      who would have stayed. Rank the remedies, and reject those that cost more than the accounts are worth.
  - id: program
    title: Ninety days
    description: The experiments, their owners and early measures.
    agent: cpo
    needs: [diagnosis, interventions, financial]
    search: roadmap activation
    prompt: |
      Turn the two or three best remedies into a ninety-day programme. Churn answers slowly, so give each an early measure with a baseline,
      a comparison group if numbers allow, an owner, and a date to extend or end it. Add the rule for spotting accounts at risk this week,
      and the interviews that would settle what the diagnosis left open.

document: |
  Tell it as an investigation for the leadership team: the finding and how sure we are, the evidence, the explanations ruled out, what it
  costs, and the programme. Where samples are small, give counts beside percentages.
