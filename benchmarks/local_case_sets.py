"""Small decisions with clear evidence. All are invented, and model-labelled.

In each text `{W}` is the option that the evidence favours and `{L}` the other, so a case can be reversed.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    field: str
    question: str
    """`{A}` and `{B}` are the options, in the order offered."""
    names: tuple[str, str]
    evidence: str
    """A line `== NAME` starts another file."""
    title: str | tuple[str, str] = ""
    """How `--option` words each name. Without it, the options are left to be read from the question."""
    against: str = ""
    """For a yes-or-no question, whose `evidence` is for yes: the evidence for no."""


DEVELOPMENT = [
    Case(
        "logistics",
        "Which courier should we sign with?",
        ("Kestrel", "Bluepost"),
        """# Courier trial

We sent 500 parcels with each courier in May. {W} delivered 98% of parcels on time. {L} delivered 81% of parcels on
time. {L} also left two pallets out in the rain, and customers complained about its drivers. {W} had no damaged parcels.
""",
        "{}",
    ),
    Case(
        "medicine",
        "Should the clinic prescribe {A} or {B} for migraine?",
        ("Velorin", "Tamexa"),
        """# Audit of 200 patients

## {L}

A third of patients stopped because of nausea. It did little to relieve their headaches.

## {W}

It cut migraine days by half. Side effects were rare and mild.
""",
    ),
    Case(
        "software",
        "Should we migrate our search from {A} to {B}?",
        ("Findex", "Querra"),
        """# Search evaluation

| Measure | {L} | {W} |
|---|---|---|
| Median latency | 420 ms | 35 ms |
| Outages last year | 9 | 1 |
| Monthly price | $700 | $750 |

{W} is easier to operate than {L}.
""",
    ),
    Case(
        "farming",
        "Should we plant {A} or {B} in the north field?",
        ("barley", "oats"),
        """Field notes

Both crops were sown in April. The {W} yielded 7.1 tonnes a hectare, while the {L} yielded 3.9 tonnes. Mildew ruined
much of the {L}. The {W} stayed healthy through the wet summer.
""",
    ),
    Case(
        "events",
        "Where should we hold the conference?",
        ("Lisbon", "Vienna"),
        """# Venues

{W}:
- Direct flights from all of our offices
- The hall seats everyone, and catering is included
- Last year's guests loved it

{L}:
- The hall is too small for our 600 guests
- No wheelchair access
- Hotels are sold out that week
""",
        "Hold it in {}",
    ),
    Case(
        "building",
        "{A} vs {B} for the deck?",
        ("larch", "bamboo"),
        """We left boards of each outside for three years. Unlike {W}, {L} warped and split in the first winter. The {L}
boards are also more expensive than the {W} ones. The {W} boards still look as good as new. They needed no repairs.
""",
    ),
    Case(
        "finance",
        "Which payment provider should we use?",
        ("Provider A", "Provider B"),
        """# Payment providers

| Provider | Fee | Failed payments | Support |
|---|---|---|---|
| {L} | 2.9% | 4.1% | slow and unhelpful |
| {W} | 1.4% | 0.3% | excellent |
""",
        "{}",
    ),
    Case(
        "education",
        "Which reading scheme should the school adopt: {A} or {B}?",
        ("Brightpath", "Wordwell"),
        """Four classes tried each scheme for a year. Pupils using {W} gained 14 months of reading age, compared with 6
months for {L}. Teachers found {L} confusing. Its workbooks arrived a term late. Parents asked us to keep {W}.
""",
    ),
    Case(
        "catering",
        "Should the bakery buy the {A} oven or the {B} oven?",
        ("gas", "electric"),
        """== quotes.txt
The {W} oven is quoted at 8,200 euros installed. The quote for the {L} oven came to 13,900 euros.
== trial.md
We borrowed each oven for a fortnight. With the {L} oven, one tray in five came out burnt and had to be thrown away.
The bakers had to rotate trays by hand. The {W} oven baked evenly on every shelf, and the gas bill and the electric bill
together did not change.
""",
    ),
    Case(
        "staffing",
        "How should we cover the support backlog?",
        ("contractors", "overtime"),
        """Last spring we relied on {W}. The backlog was gone in three weeks and customer ratings went up.

In the autumn we relied on {L}. The backlog kept growing, and two of our best agents resigned. It also cost 40% more.
""",
        ("Hire contractors for the summer", "Pay the existing team overtime"),
    ),
    Case(
        "energy",
        "Which heating system should the library install, a {A} or a {B}?",
        ("heat pump", "pellet boiler"),
        """== {W}.md
Annual running cost: £4,100
Expected life: 22 years
Breakdowns at reference sites: 1 in five years
== {L}.md
Annual running cost: £9,800
Expected life: 12 years
Breakdowns at reference sites: 11 in five years
""",
    ),
    Case(
        "transport",
        "Which vans should we lease for the fleet?",
        ("diesel", "electric"),
        """== fleet.csv
van,cost per km,days off the road,driver rating
{L},0.41,19,2.8
{W},0.22,3,4.6
""",
        "Lease {} vans",
    ),
    Case(
        "marketing",
        "Should we ship the {A} checkout or the {B} checkout?",
        ("one-page", "multi-step"),
        """The test ran for four weeks with 40,000 visitors in each arm. Conversion was 4.8% on the {W} checkout and
3.1% on the {L} checkout. Cart abandonment was 71% for {L} versus 52% for {W}.
""",
    ),
    Case(
        "nursing",
        "Which dressing should the ward stock?",
        ("hydrogel", "gauze"),
        """In a randomised trial of 180 patients, wounds healed in a median of 11 days with {W} and 19 days with {L}.
Infection occurred in 14 of 90 patients given {L}, but in only 3 of 90 given {W}.
""",
        "Stock {} dressings",
    ),
    Case(
        "law",
        "Should we retain {A} or {B} for the patent case?",
        ("Harlow & Finch", "Okafor Legal"),
        """# References

We called three former clients of each firm.

{L} came first. The firm missed two filing deadlines for one client. Another said that its invoices were padded. None
would hire them again.

Then we asked about {W}. The firm has won nine of its last ten patent trials. All three clients would hire them again.
""",
    ),
    Case(
        "security",
        "Which password manager should the company standardise on?",
        ("Keyhold", "Vaultly"),
        """| Requirement | {W} | {L} |
|---|---|---|
| Single sign-on | Yes | No |
| Independent audit | ✓ | ✗ |
| Breached in the last three years | No | Yes |
| Works offline | yes | no |
""",
        "{}",
    ),
    Case(
        "workplace",
        "Should we adopt a four-day week?",
        ("Adopt", "Do not"),
        """# Four-day week

During the six-month pilot, output rose by 8%. Sick days fell by a third. Nobody resigned, and 92% of staff
want to continue.
""",
        against="""# Four-day week

During the six-month pilot, output fell by 18%. We missed three client deadlines. Two large customers
left because nobody answered on Fridays.
""",
    ),
    Case(
        "retail",
        "Should the shop open on Sundays?",
        ("Open", "Do not"),
        """We opened on eight Sundays last autumn. Takings were double what it cost to staff the day. Weekday sales did
not suffer. Customers thanked us for it.
""",
        against="""We opened on eight Sundays last autumn. Takings did not even cover the wages. The staff were
exhausted, and one gave notice. Hardly anyone came in.
""",
    ),
    Case(
        "civil works",
        "Should the council repair the bridge or replace it?",
        ("Repair", "Replace"),
        """Repairing the bridge would cost $400,000 and give it another forty years. Replacement would cost $6 million.
A new bridge would also close the road for two years, which would ruin the shops on both banks.
""",
        against="""Repairs would cost $5 million and last only eight years. The engineers warn that a repaired deck
could still collapse. Replacement would cost $3 million, and is fully covered by a grant.
""",
    ),
    Case(
        "manufacturing",
        "Which supplier should get the bearing contract?",
        ("Norcast", "Tekmet"),
        """# Option 1: {L}

**Pros**
- Local

**Cons**
- Lead time of 14 weeks
- Single factory
- No ISO 9001 certificate

# Option 2: {W}

**Pros**
- Lead time of 3 weeks
- Two factories
- Holds stock for us
""",
        "Award it to {}",
    ),
    Case(
        "data",
        "Do we go with {A} or {B} for the warehouse?",
        ("Snowpeak", "ClickBase"),
        """{W} ran our nightly load in 12 minutes; {L} needed 3 hours. The latter also timed out on two of the ten
dashboards. {L} charges $4,000 a month, about three times what {W} does.
""",
    ),
    Case(
        "sport",
        "What surface should the club lay on the new pitch?",
        ("grass", "turf"),
        """Clubs with {L} reported 31 knee injuries per 1,000 matches. On {W} the figure was 12. {W} stayed playable all
winter, whereas {L} was waterlogged for nine weekends.
""",
        ("Natural grass", "Artificial turf"),
    ),
    Case(
        "property",
        "Which office should we rent?",
        ("Canal Street", "Mill Road"),
        """{L} has damp in the basement and the lift has been out of order since May. It is 40 minutes from the station.
{W} was refurbished last year. It is 5 minutes from the station. Of 30 staff, 26 voted for {W}.
""",
        "The {} office",
    ),
    Case(
        "research",
        "Should the lab switch from {A} to {B} for sequencing?",
        ("Helixa", "Genomiq"),
        """The error rate of {W} was 0.1%, against 1.9% for {L}. Runs on {L} had to be repeated a quarter of the time.
Compared with {L}, {W} needs half the reagent. Technicians prefer {W} to {L}.
""",
    ),
]
