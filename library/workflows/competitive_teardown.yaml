title: Competitor teardown
description: How a rival wins, where it is weak, and a battlecard for your sellers.
section: Growth & GTM
minutes: 4
runTitle: "Teardown: {{competitor}}"

inputs:
  - name: competitor
    required: true
    minLength: 10
    help: Who they are and what they sell.
    sample: FreightLedger, an invoice audit suite for large shippers
  - name: where_we_compete
    required: true
    minLength: 20
    help: The deals in which you meet, and how they end.
    sample: Firms of 300 to 1,000 staff. We met them in 14 deals this year and won 5.
  - name: our_perception
    required: true
    minLength: 20
    help: What you believe about their strengths and weaknesses.
    sample: They have more ERP connectors and a known name. Their setup takes six months and customers dislike the interface.
  - name: recent_moves
    help: Launches, prices, hires or funding.
    sample: They launched a cheaper edition at $1,500 a month and are hiring mid-market sellers.

steps:
  - id: positioning
    title: Their strategy
    description: Whom they serve, how they earn, and their next move.
    agent: cso
    search: "{{competitor}} win loss"
    prompt: |
      Describe the rival as its own chief executive would: the customer it is built for, how it makes money, and why sensible buyers choose
      it. Label each claim as documented, reported by buyers, or our own belief; do not supply facts about them from memory. Infer their
      next two moves. Find what they cannot copy from us without hurting their own business.
  - id: product
    title: Product against product
    description: A comparison by the buyer's jobs.
    agent: cpo
    needs: [positioning]
    search: "{{competitor}} features lost deals customer feedback"
    prompt: |
      Compare the two products on the five or six jobs that decide a purchase, including getting started and switching. For each say who
      leads, on what evidence, and how long the lead would take to close. Sort our gaps into those that lose deals, those that only come up
      in demos, and those that we should leave open on purpose. List what a trial or a lost buyer could verify.
  - id: counter_narrative
    title: Our counter-position
    description: The question that we want buyers to ask.
    agent: cmo
    needs: [positioning, product]
    search: positioning customer proof case study
    prompt: |
      Choose the buying criterion on which we win and they cannot follow, and write the short story that makes it the buyer's main question.
      Concede their real strength. Give three claims with their proof, and mark any that cannot be said in public until it is substantiated.
      Advise whether to answer their recent moves or ignore them.
  - id: battlecard
    title: The battlecard
    description: One page for use during a call.
    agent: cmo
    needs: [product, counter_narrative]
    search: objections pricing discount policy
    prompt: |
      Write one page in the words that a seller would speak: signs that they are in the deal; when we win; when to walk away; three fair
      discovery questions that expose the difference; the four things that they say about us, each with a reply and its proof; what to do
      when they undercut on price; and what never to claim.

document: |
  Leadership reads the first half, and sellers get only the battlecard, so it must stand alone at the end and hold nothing unverified. Open
  with how serious the threat is and the three things to do about it. Say where our own perception proved unsupported.
