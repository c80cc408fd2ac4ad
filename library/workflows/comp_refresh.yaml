title: Compensation refresh
description: Salary bands and equity refreshes, with their cost in cash and dilution and a plan for telling people.
section: People
minutes: 3
runTitle: Compensation refresh

inputs:
  - name: driver
    required: true
    minLength: 20
    help: Why now.
    sample: Two senior engineers left for higher pay, and early staff finish vesting next year.
  - name: current_bands
    required: true
    minLength: 30
    help: Bands by level, with headcount, pay and equity.
    sample: |
      Engineer: $120K to $145K, 5 people, average $131K. Senior: $150K to $180K, 4 people, average $158K. 10,000,000 shares fully diluted,
      420,000 left in the pool.
  - name: market_signal
    required: true
    minLength: 20
    help: Surveys, offers and exits, with their dates.
    sample: A 2026 survey puts the median for seniors at $178K and for engineers at $135K. Two candidates declined offers of $165K.
  - name: budget_envelope
    help: What you can spend in cash and shares.
    sample: "$110K a year, and 150,000 options."

steps:
  - id: band_review
    title: The bands
    description: Where pay stands against the market, and whom to move first.
    agent: chro
    search: salary bands compensation philosophy payroll
    prompt: |
      State the market position that the company aims for, and weigh the evidence: a matched survey outranks a few offers. Use no market
      figure that you were not given. For each level compute pay over the midpoint and the gap to market, and propose a band. Spend in this
      order: people below the minimum, unexplained gaps between peers, new hires paid above veterans, then merit. Say if pay is not the
      likely cause of the trouble.
  - id: refresh_grants
    title: Equity refreshes
    description: Grants aimed at those with little left to vest.
    agent: chro
    needs: [band_review]
    search: option grants vesting schedule equity plan
    prompt: |
      What keeps someone is the equity that has yet to vest, so find whose falls away in the next eighteen months. Propose a rule for
      eligibility, and grants by level and performance as a share of a new hire's grant, with vesting that fills the gap. Total the shares.
      Say where cash would do more than options, as when they are under water.
  - id: dilution
    title: Cost and dilution
    description: Loaded cost, runway and the pool.
    agent: cfo
    needs: [band_review, refresh_grants]
    search: cap table option pool hiring plan burn
    prompt: |
      Cost the raises with employer's taxes and benefits, for this year and as a run rate, including planned hires who will now come in at
      the new bands. Give the effect on runway. Express the grants as a share of fully diluted stock, and show whether the pool still covers
      the hiring plan until the next round. If it exceeds the budget, give a version that fits and say who loses.
  - id: rollout
    title: Telling people
    description: Approvals, order and scripts.
    agent: chro
    needs: [band_review, dilution]
    search: board approval option grants valuation
    prompt: |
      Plan the rollout of the version that is affordable. Approvals come first: the board for grants, a current valuation for the strike
      price, and a check of pay equity and local disclosure rules. Then brief managers, and hold every conversation within two days. Script
      three: a raise, no change, and above the band. Assume that people compare notes, and answer what they will ask.

document: |
  The readers are the chief executive and whoever approves pay. Open with the proposal, its yearly cost, its dilution and the approvals
  sought. Then bands before and after, grants, affordability and rollout. Show levels and not named people's pay.
