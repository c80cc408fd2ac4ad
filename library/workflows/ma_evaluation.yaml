title: Acquisition review
description: Whether to buy a company, at what price, and what would make you walk away.
section: Capital & Investors
minutes: 5
runTitle: "Acquisition review: {{target}}"

inputs:
  - name: target
    required: true
    minLength: 30
    help: The company, its size and its numbers.
    sample: Tallyport, a customs paperwork tool. ARR $900K, growing 20% a year, 60 customers, 8 people, burning $40K a month.
  - name: strategic_rationale
    required: true
    minLength: 20
    help: Why you want it.
    sample: A third of our customers ask for customs filing, and building it would take us 18 months.
  - name: price_indication
    help: What has been asked or offered, and in what form.
    sample: "They ask $4.5M: $1.5M in cash and the rest in shares."
  - name: known_risks
    help: What already worries you.
    sample: Contractors wrote the first version. One customer is 25% of their revenue.

steps:
  - id: strategic_check
    title: The thesis
    description: Buying, against building, partnering and doing nothing.
    agent: cso
    search: strategy priorities roadmap {{strategic_rationale}}
    prompt: |
      Say what is really being bought: revenue, a product, a team or time. Compare buying with building, partnering and doing nothing, by
      cost, delay and risk. State the three things that must be true for the deal to work, each in a form that diligence can test. Ask why
      the owners are selling, and why we would be a better owner than anyone else. Leave price alone.
  - id: valuation
    title: Value and price
    description: What it is worth alone, what it is worth to us, and the ceiling.
    agent: cfo
    needs: [strategic_check]
    search: cash runway valuation share price debt covenants
    prompt: |
      Value the target as it stands, by two methods, calling any multiple that has no source an assumption. Value the synergies in the
      thesis separately, after the cost and delay of getting them, and with cross-selling cut by half. Add fees, retention pay and their
      burn to the price. Show our runway and ownership after closing. Give an opening offer and a walk-away price that does not pay the
      seller for our own synergies, and a split between cash, shares, holdback and earn-out.
  - id: diligence
    title: Diligence
    description: What to verify, and which term covers each risk.
    agent: gc
    needs: [strategic_check]
    search: acquisition consent change of control IP assignment {{known_risks}}
    prompt: |
      Order diligence by what could end the deal soonest for the least cost. Cover title to the IP, change-of-control and assignment
      clauses, the cap table, employment status, tax and data protection, as far as they bear on this target and thesis. For each give the
      document to request, the finding that would be fatal, and otherwise the remedy: price, escrow, a specific indemnity or a closing
      condition. Advise on buying assets or shares, and name the consents that our own side needs.
  - id: integration
    title: Integration
    description: Day one, the first hundred days, and what it displaces.
    agent: cso
    needs: [strategic_check, diligence]
    search: team capacity roadmap
    prompt: |
      Decide what is merged, what is left alone and what is shut down, from what the thesis says we are buying. Name the roles without whom
      the value leaves, and what would keep them for two years. Plan day one, day 30 and day 100 for customers, staff and product, under one
      accountable leader. Say which of our present priorities will slip.
  - id: recommendation
    title: The recommendation
    description: Proceed, proceed on conditions, or decline.
    agent: cso
    needs: [strategic_check, valuation, diligence, integration]
    search: board approval acquisition
    prompt: |
      Recommend one of proceeding, proceeding on conditions, or declining. Weigh the asking price against the walk-away price once
      integration is counted. Suppose that in two years the deal has failed, and give the likeliest reason. List the terms for a letter of
      intent, and the findings at which we agree today to walk away.

document: |
  Write an investment memo for the board. The first page holds the recommendation, the price range and the walk-away conditions. Then the
  thesis and its alternatives, value, diligence, integration and the next thirty days. Keep what the seller says apart from what has been
  verified.
