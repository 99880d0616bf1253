# The items are paraphrased. `answer` names a list in answers.yaml; an item without one is for the author.
# The weights are those of the authors' calculator, METRICS Tool v1.0. Only an answer that is `done` earns one.
title: METRICS
purpose: quality of a radiomics study
source: >-
  Kocak B, Akinci D'Antonoli T, Mercaldo N, et al. METhodological RadiomICs Score (METRICS). Insights Imaging
  2024;15:8. doi:10.1186/s13244-023-01572-w
conditions:
  - "Condition 1. Regions were segmented (items 8 to 10): taken as yes."
  - "Condition 2. Segmentation was fully automatic (item 9): for the author. The item counts until it is ruled out."
  - "Condition 3. Features were hand-crafted (item 12): taken as yes."
  - "Condition 4. The data were a table of features (items 14 to 16): yes."
  - "Condition 5. Deep learning ran from image to outcome (item 17): no."
items:
  - {item: "1", weight: 0.0368, asks: "A radiomics or machine learning guideline was followed"}
  - {item: "2", weight: 0.0735, asks: "Eligibility gives a representative sample", answer: eligibility}
  - {item: "3", weight: 0.0919, asks: "The reference standard is sound and well defined", answer: outcome}
  - {item: "4", weight: 0.0438, asks: "Images come from several institutions", answer: centres}
  - {item: "5", weight: 0.0292, asks: "The imaging follows a clinical standard"}
  - {item: "6", weight: 0.0438, asks: "The acquisition protocol is given"}
  - {item: "7", weight: 0.0292, asks: "Imaging and reference standard are suitably close in time"}
  - {item: "8", weight: 0.0337, asks: "The segmentation is described", answer: segmentation}
  - {item: "9", weight: 0.0225, asks: "Automatic segmentation was evaluated (condition 2)"}
  - {item: "10", weight: 0.0112, asks: "Test masks are by one reader or one tool"}
  - {item: "11", weight: 0.0622, asks: "Preprocessing is suitable and described", answer: fit preprocessing}
  - {item: "12", weight: 0.0311, asks: "The extraction software is standardised", answer: standard software}
  - {item: "13", weight: 0.0415, asks: "All extraction settings are given", answer: settings}
  - {item: "14", weight: 0.0200, asks: "Features that are not robust were removed", answer: robust features}
  - {item: "15", weight: 0.0200, asks: "Redundant features were removed", answer: redundancy}
  - {item: "16", weight: 0.0300, asks: "The number of features suits the sample", answer: dimensions}
  - {item: "17", weight: 0.0200, asks: "A deep learning pipeline is robust (condition 5)", answer: no deep learning}
  - {item: "18", weight: 0.0599, asks: "Data were split without leakage", answer: blind split}
  - {item: "19", weight: 0.0300, asks: "Confounders were dealt with", answer: confounders}
  - {item: "20", weight: 0.0352, asks: "The measures of performance suit the task", answer: measures}
  - {item: "21", weight: 0.0234, asks: "Uncertainty is given", answer: uncertainty}
  - {item: "22", weight: 0.0176, asks: "Calibration was assessed", answer: calibration}
  - {item: "23", weight: 0.0117, asks: "One sequence was used, or shown not to suffice", answer: one sequence}
  - {item: "24", weight: 0.0293, asks: "The model was compared with a non-radiomic one", answer: non-radiomic}
  - {item: "25", weight: 0.0176, asks: "The model was compared with a simple one", answer: simple model}
  - {item: "26", weight: 0.0375, asks: "There was an internal test", answer: internal test}
  - {item: "27", weight: 0.0749, asks: "There was an external test", answer: external test}
  - {item: "28", weight: 0.0075, asks: "Data are public", answer: share features}
  - {item: "29", weight: 0.0075, asks: "Code is public", answer: share settings}
  - {item: "30", weight: 0.0075, asks: "The model is public", answer: share model}
