# The items are paraphrased. `answer` names a list in answers.yaml; an item without one is for the author.
title: CLEAR
purpose: reporting of radiomics
source: >-
  Kocak B, Baessler B, Bakas S, et al. CheckList for EvaluAtion of Radiomics research (CLEAR). Insights Imaging
  2023;14:75. doi:10.1186/s13244-023-01415-8
items:
  - {item: "1", asks: "The title names radiomics"}
  - {item: "2", asks: "The abstract is structured"}
  - {item: "3", asks: "The keywords identify a radiomics study"}
  - {item: "4", asks: "The problem and what is known of it"}
  - {item: "5", asks: "Why radiomics was chosen"}
  - {item: "6", asks: "What the study set out to do"}
  - {item: "7", asks: "Which guidelines were followed"}
  - {item: "8", asks: "Ethical approval, consent and privacy"}
  - {item: "9", asks: "How the number of patients was decided", answer: sample size}
  - {item: "10", asks: "Prospective or retrospective design"}
  - {item: "11", asks: "Who could be included", answer: eligibility}
  - {item: "12", asks: "A diagram of the technical steps"}
  - {item: "13", asks: "Where the data came from"}
  - {item: "14", asks: "Earlier publications on these patients"}
  - {item: "15", asks: "How the data were split", answer: split}
  - {item: "16", asks: "How the images were acquired"}
  - {item: "17", asks: "Predictors other than radiomic ones", answer: covariates}
  - {item: "18", asks: "What the reference standard was", answer: outcome}
  - {item: "19", asks: "How regions were segmented", answer: segmentation}
  - {item: "20", asks: "Who segmented them"}
  - {item: "21", asks: "How images were preprocessed", answer: preprocessing}
  - {item: "22", asks: "How images were resampled", answer: resampling}
  - {item: "23", asks: "How grey levels were binned", answer: discretisation}
  - {item: "24", asks: "Which filtered images were used", answer: extraction}
  - {item: "25", asks: "How features were extracted", answer: extraction}
  - {item: "26", asks: "Which families of features", answer: extraction}
  - {item: "27", asks: "How many features", answer: feature count}
  - {item: "28", asks: "The values of all other settings", answer: settings}
  - {item: "29", asks: "What was done about missing data", answer: missing}
  - {item: "30", asks: "Balance of the outcome's categories", answer: imbalance}
  - {item: "31", asks: "Reliability under other segmentations", answer: reliability}
  - {item: "32", asks: "How features were scaled", answer: scaling}
  - {item: "33", asks: "How the number of features was reduced", answer: reduction}
  - {item: "34", asks: "Which algorithms were used", answer: algorithm}
  - {item: "35", asks: "How they were trained and tuned", answer: algorithm}
  - {item: "36", asks: "How confounding was sought and handled", answer: confounders}
  - {item: "37", asks: "How the final model was chosen", answer: algorithm}
  - {item: "38", asks: "Internal or external testing", answer: testing}
  - {item: "39", asks: "Which measures of performance, and why", answer: measures chosen}
  - {item: "40", asks: "How uncertainty was measured", answer: uncertainty}
  - {item: "41", asks: "How models were compared statistically", answer: paired test}
  - {item: "42", asks: "Comparison with models without radiomics", answer: non-radiomic}
  - {item: "43", asks: "How the model was explained", answer: explanation}
  - {item: "44", asks: "The patients' characteristics", answer: baseline}
  - {item: "45", asks: "A diagram of inclusions and exclusions", answer: flow}
  - {item: "46", asks: "Statistics of the features", answer: feature statistics}
  - {item: "47", asks: "The model's performance", answer: performance}
  - {item: "48", asks: "Results against models without radiomics", answer: non-radiomic}
  - {item: "49", asks: "A summary of the main findings", answer: conclusion}
  - {item: "50", asks: "Relation to earlier work"}
  - {item: "51", asks: "What follows for practice"}
  - {item: "52", asks: "Strengths and weaknesses", answer: limitations}
  - {item: "53", asks: "Images and masks are shared (optional)"}
  - {item: "54", asks: "Feature values are shared", answer: share features}
  - {item: "55", asks: "Preprocessing settings are shared", answer: share settings}
  - {item: "56", asks: "Modelling code is shared", answer: share settings}
  - {item: "57", asks: "The final model is shared", answer: share model}
  - {item: "58", asks: "A ready-made tool is shared (optional)", answer: share model}
