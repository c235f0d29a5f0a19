"""Cases written after the small players, which were not tuned on them. All are invented, and model-labelled."""

from benchmarks.local_case_sets import Case

HELD_OUT = [
    Case(
        "education",
        "Should the school teach reading with {A} or {B}?",
        ("Lexio", "Wordwell"),
        """# Two terms, six classes

Three classes used each scheme. By summer, 84% of the pupils on {W} had reached the expected reading level. Among the
pupils on {L}, 58% had reached it. Teachers found the {L} lesson plans confusing and spent their evenings rewriting
them. Parents praised the books that come with {W}.
""",
    ),
    Case(
        "energy",
        "Which inverter should the solar farm buy?",
        ("Helvar", "Sunmark"),
        """# Field data from neighbouring farms

| | {L} | {W} |
|---|---|---|
| Failures per 100 units a year | 9 | 2 |
| Warranty in years | 5 | 12 |
| Price per unit | $2,050 | $2,100 |

Spare parts for {L} took eleven weeks to arrive last winter.
""",
        "{}",
    ),
    Case(
        "events",
        "Should we hold the conference in {A} or {B}?",
        ("Ghent", "Porto"),
        """== venues.md
# Site visits

The hall in {L} has no step-free access, and its roof leaked during our visit. The hall in {W} is spacious, modern and
fully accessible.
== budget.txt
Venue hire is 14,000 euros in {W}. Venue hire is 23,500 euros in {L}.
""",
    ),
    Case(
        "security",
        "Which password manager should the company adopt?",
        ("Keyhold", "Vaultra"),
        """# Vendor review

## {L}

Attackers stole customer vaults from it last year, and it waited four months to tell anyone. Our testers were locked out
twice.

## {W}

It passed an independent audit with no serious findings. Staff in the pilot found it easy to use.
""",
        "Adopt {}",
    ),
    Case(
        "manufacturing",
        "Should we order our bearings from {A} or {B}?",
        ("Torvik", "Almeda"),
        """Incoming inspection, third quarter

Of the bearings from {L}, 6.2% were rejected. For {W} the reject rate was 0.4%. A late shipment from {L} stopped the
line for two days in August. {W} met every delivery date.
""",
    ),
    Case(
        "finance",
        "Which provider should run the staff pension?",
        ("Ashgrove", "Northmere"),
        """# Tender summary

{L} charges an annual fee of 1.4%, whereas {W} charges an annual fee of 0.35%. The regulator fined {L} for misleading
savers. Members of {W} rate its service highly.
""",
        "{}",
    ),
    Case(
        "conservation",
        "Should we replant the slope with {A} or {B}?",
        ("alder", "spruce"),
        """# Trial plots after five years

In the {W} plots, 91% of the saplings survived. In the {L} plots, 37% of the saplings survived. Beetles destroyed much
of the {L} that was left. The roots of the {W} held the soil well through two floods.
""",
    ),
    Case(
        "publishing",
        "Should we print the catalogue with {A} or {B}?",
        ("Inkwright", "Foliant"),
        """Notes from the sample run

{W} is a little more expensive than {L}. The samples from {L} were smudged, and the binding fell apart within a week.
{L} also missed the proof deadline by nine days. The samples from {W} were excellent and arrived early.
""",
    ),
]
