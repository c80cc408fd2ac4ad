title: Product strategy
description: A thesis, the bets that follow from it, what you will not build, and how you will know.
section: Product
minutes: 3
runTitle: "Product strategy: {{horizon}}"

inputs:
  - name: horizon
    type: line
    required: true
    minLength: 3
    help: The period that it covers.
    sample: The next 18 months
  - name: jobs_to_be_done
    label: Jobs to be done
    required: true
    minLength: 30
    help: What customers are trying to get done.
    sample: Controllers want to stop overpaying carriers, close the month sooner, and settle disputes without email.
  - name: current_bets
    required: true
    minLength: 30
    help: What you are building or considering.
    sample: Carrier payments, a dispute portal, four more ERP connectors, a mobile app and rate benchmarking.
  - name: capacity_and_constraints
    help: The team, and what already takes its time.
    sample: Nine engineers and one designer. About 30% of their time goes on upkeep.
  - name: explicit_non_bets
    help: What you have already ruled out.
    sample: Route planning, and anything for consumers.

steps:
  - id: thesis
    title: The thesis
    description: The customer, the job and the advantage that grows.
    agent: cso
    search: product vision strategy customer research
    prompt: |
      Pick the one customer and the one job, important and badly served, that the product should own over this horizon. Say what has changed
      in the world to make it winnable, and which advantage of ours grows with use. Write the thesis in three sentences that a reasonable
      rival might disagree with, and list the beliefs on which it rests.
  - id: bets
    title: The bets
    description: Three or four, sized and in order.
    agent: cpo
    needs: [thesis]
    search: roadmap feature requests usage {{current_bets}}
    prompt: |
      Test every present bet against the thesis, and keep three or four. State each as a customer's problem and the outcome sought, with the
      strength of its evidence, its riskiest assumption (value, usability, feasibility or viability) and the cheapest test of it. Allot
      shares of capacity that add up, after upkeep. Order them as now, next and later by what each teaches or unlocks.
  - id: non_bets
    title: What we will not build
    description: The tempting things, and what refusing them costs.
    agent: cpo
    needs: [thesis, bets]
    search: customer commitments feature requests {{explicit_non_bets}}
    prompt: |
      List what is refused or stopped, including every present bet that was not kept. A refusal that disappoints nobody is not worth
      listing. For each give who wants it, what saying no costs, the sentence that sales can tell a customer, and the evidence that would
      reopen it. Flag any that has been promised in a contract.
  - id: success
    title: How we will know
    description: One measure of value, its inputs and kill criteria.
    agent: cpo
    needs: [bets]
    search: product metrics activation retention
    prompt: |
      Choose one measure of the value that customers receive, and show how it leads to revenue. Give each bet an input measure with a
      baseline, a target and a date, and a guard against gaming it. Write down now the result at which each bet is ended. Say what has to be
      instrumented first.

document: |
  Write a narrative memo from which an engineer could settle a trade-off without asking. Prose for the thesis, one table for the bets with
  their measures and kill criteria, and as much prominence for what we will not build. Give no delivery dates for features.
