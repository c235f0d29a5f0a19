"""Questions of fact over short study reports with no conclusion. All are invented, and model-labelled."""

QUESTIONS = [
    (
        "Does early mobilisation shorten hospital stay after hip surgery?",
        "yes",
        "Bed rest delays recovery. We aimed to assess whether early mobilisation (EM) shortens stay after hip surgery. "
        "We randomised 240 patients to EM or usual care. Median stay was 5 days with EM and 8 days with usual care "
        "(p<0.001). Readmission rates did not differ.",
    ),
    (
        "Does vitamin K supplementation improve bone density in older women?",
        "no",
        "Vitamin K is thought to improve bone density. In total 380 older women took vitamin K or placebo for two "
        "years. Bone density fell by 1.1% in the vitamin K group and by 1.2% in the placebo group (p=0.81). Fracture "
        "rates were similar. Serum vitamin K rose significantly in the treated group.",
    ),
    (
        "Is night work associated with gestational diabetes?",
        "yes",
        "Little is known about shift patterns in pregnancy. We followed 5,100 pregnant nurses. Gestational diabetes "
        "developed in 9.4% of night workers and 4.9% of day workers (OR 2.0, 95% CI 1.5-2.6). The association "
        "remained after adjustment for weight and age.",
    ),
    (
        "Is routine drainage necessary after thyroid surgery?",
        "no",
        "Drains are routinely placed after thyroid surgery. We compared 150 patients with a drain and 148 without. "
        "There was no significant difference in haematoma or reoperation. Patients with a drain had more pain and "
        "stayed a day longer.",
    ),
    (
        "Can a phone camera detect anaemia in children?",
        "yes",
        "Blood tests are hard to obtain in rural clinics. We photographed the eyelids of 620 children. The camera "
        "detected anaemia with a sensitivity of 93% and a specificity of 90%. Its estimates correlated closely with "
        "laboratory values (r=0.88).",
    ),
    (
        "Do surgeons estimate blood loss accurately?",
        "no",
        "Transfusion decisions rest on visual estimates of blood loss. Sixty surgeons viewed eight staged scenes. "
        "Surgeons underestimated blood loss by 45% on average. Only 12% of estimates were within a fifth of the true "
        "volume. Agreement between surgeons was poor.",
    ),
    (
        "Day-case tonsillectomy: is it safe?",
        "yes",
        "We reviewed 900 day-case and 870 inpatient tonsillectomies. Bleeding occurred in 2.1% and 2.3% respectively, "
        "with no significant difference. There were no deaths or serious complications after day-case tonsillectomy.",
    ),
    (
        "Does class size affect reading scores?",
        "no",
        "Smaller classes are widely believed to raise reading scores. We analysed 310 schools. After adjustment for "
        "family income, class size was not associated with reading scores. Teacher experience was a strong predictor "
        "of reading scores (p<0.01).",
    ),
    (
        "Do cover crops reduce nitrate leaching?",
        "yes",
        "Nitrate leaching pollutes groundwater. Twelve fields were split between rye cover and bare fallow. Leaching "
        "was 48% lower under rye (p=0.002). The yield of the following crop was not affected.",
    ),
    (
        "Does age predict the outcome of cochlear implantation?",
        "no",
        "Older adults are often refused implants. We studied 210 recipients aged 20 to 88. Speech scores improved "
        "significantly in all age groups. Outcomes in patients over 70 were comparable to those in younger patients. "
        "Only the duration of deafness predicted outcome.",
    ),
    (
        "Are laparoscopic and open repair equally durable?",
        "yes",
        "We followed 700 hernia repairs for ten years. Recurrence was 4.0% after laparoscopic repair and 4.3% after "
        "open repair (p=0.84). Time to recurrence did not differ between laparoscopic and open repair.",
    ),
    (
        "Do text reminders increase attendance at screening?",
        "no",
        "Missed appointments waste resources. We sent text reminders to half of 8,000 invited women. Attendance was "
        "61.2% with reminders and 60.8% without (p=0.7). Reminders failed to raise attendance in any subgroup.",
    ),
    (
        "Is serum ferritin a marker of severity in dengue?",
        "yes",
        "Severe dengue is hard to foresee. We measured ferritin in 177 patients on admission. Ferritin was "
        "significantly higher in severe cases than in mild ones. It did not vary with sex. High ferritin "
        "independently predicted shock.",
    ),
    (
        "Are parents aware of the dangers of button batteries?",
        "no",
        "Swallowed button batteries can kill. We surveyed 450 parents. Only 18% knew that a battery can burn the "
        "gullet. Most parents had never received any advice, and 70% kept batteries within reach.",
    ),
]
