title: Pricing review
description: A proposed price change tested for its design, its break-even and its effect on present customers.
section: Growth & GTM
minutes: 4
runTitle: "Pricing review: {{proposed_change}}"

inputs:
  - name: proposed_change
    required: true
    minLength: 30
    help: The new prices or packages.
    sample: Raise Team from $600 to $750 a month, and move ERP connectors into Business.
  - name: current_packaging
    required: true
    minLength: 30
    help: Each tier with its price and customers.
    sample: |
      Team: $600 a month, 120 customers. Business: $2,000 a month, 80 customers. Enterprise: negotiated, 12 customers, $118K a month in all.
  - name: motivation
    required: true
    minLength: 20
    help: The problem that the change should solve.
    sample: Team accounts cost nearly as much to support as Business ones, and few upgrade.
  - name: supporting_data
    help: Usage, discounts, lost deals or research.
    sample: "35 Team customers use a connector. Price was the reason in 3 of 25 lost deals."
  - name: constraints
    help: Contracts and promises.
    sample: Annual contracts fix the price until renewal, and need 60 days of notice.

steps:
  - id: tier_critique
    title: The design
    description: The value metric, the tiers and the fences.
    agent: cmo
    search: pricing tiers discounts willingness to pay
    prompt: |
      Ask first whether price is the cure for the stated problem. Then test the design: does the bill grow with the value received, does
      each tier have a recognisable buyer, and is there one clear reason to move up? Work out the real increase for the worst-hit customer,
      counting features that move. Weigh the evidence of willingness to pay, and offer one better variant if you see it.
  - id: pl_impact
    title: The break-even
    description: Revenue and margin by tier, and the churn that cancels the gain.
    agent: cfo
    needs: [tier_critique]
    search: revenue by plan gross margin churn renewal dates
    prompt: |
      Model the proposal and any variant by tier, present customers apart from new ones, on prices actually paid. Give the loss of
      customers, and the fall in conversion, at which gross profit is no better than today. Show low, expected and high responses as
      assumptions. Phase the gain by renewal date, so that the first year's cash is not confused with the eventual run rate.
  - id: migration_plan
    title: Moving present customers
    description: Who moves when, and what they are told.
    agent: cmo
    needs: [tier_critique, pl_impact]
    search: contract price increase notice renewal
    prompt: |
      Group customers by the size of their increase and their value to us. For each group choose between moving at renewal, stepping up, and
      keeping the old price until a set date, within what the contracts allow. Start with new customers. Draft the notice, with the new
      price and its date in the first lines and no apology. Say who gets a call, and what may be conceded by whom.
  - id: risks
    title: Reactions
    description: Rivals, customers, and when to reverse.
    agent: cso
    needs: [pl_impact, migration_plan]
    search: competitor pricing
    prompt: |
      Play out the responses of the nearest rival, of our own sellers with their discounts, and of customers who game the tiers. Say which
      parts cannot be undone. Design the smallest test that would be informative at our volume of deals, and set thresholds for pausing well
      inside the break-even.

document: |
  Write a decision memo: adopt, amend or reject, with the price table before and after, and the break-even in the first paragraph. Then the
  reasoning, the model, migration, and the test with its thresholds. The customer notice is an appendix, and must quote the prices that you
  recommend.
