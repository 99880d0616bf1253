# The items are paraphrased. `answer` names a list in answers.yaml; an item without one is for the author.
title: TRIPOD+AI
purpose: reporting of a prediction model
source: >-
  Collins GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement. BMJ 2024;385:e078378. doi:10.1136/bmj-2023-078378
items:
  - {item: "1", asks: "The title names the kind of study, the population and the outcome"}
  - {item: "2", asks: "The abstract follows its own checklist"}
  - {item: "3a", asks: "The clinical context, and existing models"}
  - {item: "3b", asks: "Whom the model is for, and who will use it"}
  - {item: "3c", asks: "Known inequalities in health"}
  - {item: "4", asks: "The objectives"}
  - {item: "5a", asks: "The sources of data, and how representative they are"}
  - {item: "5b", asks: "The dates of recruitment and follow-up"}
  - {item: "6a", asks: "The setting and the centres", answer: centres}
  - {item: "6b", asks: "Who could be included", answer: eligibility}
  - {item: "6c", asks: "Treatments, and how they were handled"}
  - {item: "7", asks: "How data were prepared and checked", answer: preparation}
  - {item: "8a", asks: "The outcome, and how and when it was assessed", answer: outcome}
  - {item: "8b", asks: "Who assessed the outcome"}
  - {item: "8c", asks: "Blinding of that assessment"}
  - {item: "9a", asks: "How candidate predictors were chosen", answer: predictors chosen}
  - {item: "9b", asks: "How and when predictors were measured", answer: predictors defined}
  - {item: "9c", asks: "Who assessed subjective predictors"}
  - {item: "10", asks: "Why the sample is large enough", answer: sample size}
  - {item: "11", asks: "What was done about missing data", answer: missing}
  - {item: "12a", asks: "How the data were divided", answer: split}
  - {item: "12b", asks: "How predictors were transformed", answer: scaling}
  - {item: "12c", asks: "The kind of model, its tuning and its internal validation", answer: model building}
  - {item: "12d", asks: "How differences between centres were handled", answer: clusters}
  - {item: "12e", asks: "The measures and plots of performance, and why", answer: measures chosen}
  - {item: "12f", asks: "Any updating of the model", answer: updating}
  - {item: "12g", asks: "How predictions were made for the evaluation", answer: applied}
  - {item: "13", asks: "Any correction of imbalance", answer: imbalance}
  - {item: "14", asks: "How fairness was addressed", answer: fairness}
  - {item: "15", asks: "What the model outputs, and any thresholds", answer: output}
  - {item: "16", asks: "How training and evaluation data differ", answer: sets differ}
  - {item: "17", asks: "Ethical approval and consent"}
  - {item: "18a", asks: "Funding"}
  - {item: "18b", asks: "Conflicts of interest"}
  - {item: "18c", asks: "Where the study's plan can be read"}
  - {item: "18d", asks: "Registration"}
  - {item: "18e", asks: "Whether data are available", answer: share features}
  - {item: "18f", asks: "Whether code is available", answer: share settings}
  - {item: "19", asks: "Involvement of patients and the public"}
  - {item: "20a", asks: "The flow of participants", answer: flow}
  - {item: "20b", asks: "Their characteristics", answer: baseline}
  - {item: "20c", asks: "Evaluation data against training data", answer: sets compared}
  - {item: "21", asks: "Participants and outcomes in each analysis", answer: counts}
  - {item: "22", asks: "The full model, for others to use", answer: share model}
  - {item: "23a", asks: "Performance with intervals, also in key subgroups", answer: performance in groups}
  - {item: "23b", asks: "Performance across centres", answer: clusters}
  - {item: "24", asks: "Results of any updating", answer: updating}
  - {item: "25", asks: "Interpretation, including fairness", answer: conclusion}
  - {item: "26", asks: "Limitations", answer: limitations}
  - {item: "27a", asks: "How poor or missing input is handled in use"}
  - {item: "27b", asks: "What users must do and know"}
  - {item: "27c", asks: "Next steps for research"}
