title: Executive search brief
description: A scorecard for a senior hire, where to look, how to interview and when to say no.
section: People
minutes: 4
runTitle: "Search brief: {{role_title}}"

inputs:
  - name: role_title
    type: line
    required: true
    minLength: 3
    help: The title.
    sample: VP of Sales
  - name: function
    type: line
    required: true
    minLength: 3
    help: Such as engineering, product, marketing, sales, operations, finance, strategy or legal.
    sample: Sales
  - name: business_context
    required: true
    minLength: 30
    help: The stage, the team, and why you are hiring now.
    sample: ARR is $4.2M. The founder still closes most large deals and manages five sellers, two of whom are under half of quota.
  - name: year_one_outcomes
    required: true
    minLength: 30
    help: What will be true after a year.
    sample: ARR of $7.5M, most deals closed without the founder, and a forecast that is right within 10%.
  - name: non_negotiables
    help: What a candidate must have or accept.
    sample: Has sold to finance teams. Will carry deals in person for the first six months.

steps:
  - id: profile
    title: The scorecard
    description: Mission, outcomes and the experience that predicts them.
    agent: chro
    search: hiring plan leadership team values {{role_title}}
    prompt: |
      Write the role's mission in a sentence, and four or five ranked outcomes with measures and dates. Derive from them the few
      competencies that matter, and the weaknesses that we can live with. Specify the stage that the person must have worked through
      themselves, since running a large machine is not building a small one. Say whether the title fits the job, and what the founder has to
      give up.
  - id: function_view
    title: The function's view
    description: What excellence looks like, from a peer in that field.
    agent: chro
    agentBy: function
    agents: {engineering: cpo, product: cpo, marketing: cmo, sales: sales, operations: coo, finance: cfo, strategy: cso, legal: gc}
    needs: [profile]
    search: "{{function}} leader {{year_one_outcomes}}"
    prompt: |
      Read the scorecard as a seasoned head of this function. Are the outcomes attainable with this team and budget? Describe the kinds of
      leader in this field, the one that we need, and the impressive one that would fail here. Give three probing questions with what strong
      and hollow answers sound like, and a working session on a real problem of ours.
  - id: sourcing
    title: Where to look
    description: Pools of candidates, the pitch and the funnel.
    agent: chro
    needs: [profile, function_view]
    search: compensation bands investors network recruiter
    prompt: |
      Describe three pools by kind of company, stage and present title, including deputies who are ready to step up and people outside the
      founders' network. Name no individuals. Advise for or against a search firm. Write the first message, honest about what is hard. Give
      the weekly funnel needed for an offer, and the shape of the package, with figures only from the records.
  - id: interview
    title: The interviews
    description: Who tests what, and how it is scored.
    agent: chro
    needs: [profile, function_view]
    search: interview process
    prompt: |
      Design a loop that can be finished in three weeks, in which each outcome is tested by a named role with the same questions for every
      candidate. Include a walk through their career that separates what they did from what happened around them, and the working session.
      Anchor the scores, and have them written down before any discussion. Say who decides.
  - id: dealbreakers
    title: References and dealbreakers
    description: What ends a candidacy, and how to find out.
    agent: chro
    needs: [function_view, interview]
    search: reference checks {{non_negotiables}}
    prompt: |
      List at most six dealbreakers, each related to the job and each with the stage at which it is checked. Challenge any non-negotiable
      that narrows the field without predicting success, or that could be unlawful. Write reference questions for a former manager, a peer
      and a report that make faint praise audible. Add the signs at day 90 that the hire was wrong.

document: |
  Write two parts. The first can go to a recruiter or a candidate: the company, the mission, the outcomes and the profile, with no
  confidential figure or remark on present staff. The second is for the hiring panel only: sourcing, the loop, scoring, references and
  dealbreakers.
