# What a study can say for a checklist's item. Of each list, the first answer that holds is given. If none does, the
# item is for the author.
#   if:    facts of the study, from checklist_facts.py, which must all be true; "not" reverses one
#   in:    figures, sheets or sections that show it; the report must have the first, and those that it has are named
#   done, partly, author, not done or not applicable: the status, and what ran, with facts in braces

# Patients and images
sample size:
  - {in: [Patient flow], author: "{patients} were analysed. No sample size was calculated."}
eligibility:
  - {in: [Patient flow], author: "The report counts only those whom the analysis had to leave out."}
flow:
  - {in: [Patient flow], partly: "Drawn from the source onwards. Add those who were screened before it."}
counts:
  - {in: [Patient flow, Patients by set], done: "The patients and outcomes of each set are counted."}
baseline:
  - {in: [Patients by set, Baseline], partly: "Given for the columns that the study used. Add any others."}
sets compared:
  - {if: [tests], in: [Patients by set], done: "The outcome and the leading predictors are compared between the sets."}
  - {not applicable: "There was no separate test set."}
sets differ:
  - {if: [tests], in: [Patients by set], partly: "Outcome and predictors are compared. Add any difference in setting."}
  - {not applicable: "There was no separate test set."}
centres:
  - {if: [sites], author: "The table names {sites}. Confirm that they are independent institutions."}
  - {if: [external], author: "There is an external cohort. Confirm that it is from another institution."}
  - {author: "The table names no second site."}
outcome:
  - {in: [Methods], author: "The outcome was read from {outcome}. Say how it was established."}
covariates:
  - {if: [covariates], in: [Predictors], partly: "The covariates were {covariates}. Define them."}
  - {not applicable: "The model had no covariates."}
segmentation:
  - {in: [Masks on their images], author: "The masks are shown. Say how they were made."}

# Features
preprocessing:
  - {if: [protocol], in: [Methods, Files and versions], partly: "All that ran here is stated. Add any earlier step."}
  - &unknown {author: "The table does not record how its features were measured."}
fit preprocessing:
  - {if: [protocol], in: [Methods], author: "It is stated in full. Confirm that it suits the modality."}
  - *unknown
resampling:
  - {if: [resampled], in: [Methods], done: "The spacing and the interpolation are stated."}
  - {if: [protocol], not applicable: "The images were not resampled here."}
  - *unknown
discretisation:
  - {if: [texture], in: [Methods], partly: "The bins are stated. Say why they were chosen."}
  - {if: [protocol], not applicable: "No texture matrix was used."}
  - *unknown
extraction:
  - {if: [protocol], in: [Methods, Predictors], done: "Stated from the protocol that measured the features."}
  - *unknown
settings:
  - {if: [protocol], in: [Methods, Files and versions], done: "protocol.yaml lists every setting. Submit it too."}
  - *unknown
standard software:
  - {if: [protocol], in: [Methods], author: "The software and its version are stated. Not every feature that it offers is standardised."}
  - *unknown
feature count:
  - {in: [Predictors, Methods], done: "There were {features}."}
predictors chosen:
  - {in: [Predictors, Methods], partly: "All {features} were candidates. Say why these were measured."}
predictors defined:
  - {if: [protocol], in: [Predictors], partly: "Each feature's definition is listed. Add when the scans were taken."}
  - *unknown
one sequence:
  - {if: [protocol, not sequences], in: [Methods], done: "The features come from one set of images."}
  - {if: [sequences, sequences_compared], in: [Comparisons], done: "The model was tested against each sequence alone."}
  - {if: [sequences, protocol], not done: "The model was not tested against each of {sequences} alone."}
  - *unknown
reliability:
  - {if: [masks], in: [Robustness], partly: "Each feature has an ICC between {masks}. Add who drew them."}
  - &once {if: [not protocol], author: "No second mask was measured here."}
  - {not done: "No second mask was measured."}
robust features:
  - {if: [masks, icc_limit], in: [Robustness, Methods], done: "Features with an ICC below {icc_limit} were dropped."}
  - {if: [masks], not done: "The ICC was measured, but no feature was dropped for it."}
  - *once
  - {not done: "No second mask was measured."}
feature statistics:
  - {if: [masks], in: [Importance, Robustness, Stability, Group tests], done: "The features are ranked, with their ICC."}
  - {in: [Importance, Stability, Group tests], partly: "The features are ranked. Their reproducibility was not measured."}

# The model
missing:
  - {if: [missing], in: [Predictors, Undefined values and warnings, Methods], done: "{missing} of the predictors had to be imputed, from the training patients of each fold."}
  - {in: [Undefined values and warnings, Patient flow], done: "No analysed patient lacked a predictor's value."}
imbalance:
  - {if: [smote], in: [Methods, Patient flow], partly: "SMOTE ran in the training folds only. Say why it was needed."}
  - {if: [classes], in: [Patient flow], done: "The counts are given. Nothing was resampled."}
  - {not applicable: "The outcome is not a category."}
preparation:
  - {in: [Methods, Exclusions and failed cases], partly: "All that ran here is stated. Add any earlier cleaning."}
scaling:
  - {in: [Methods], done: "The scaling was learned from training patients only."}
reduction:
  - {if: [some_reduction], in: [Methods, Stability], done: "Filters and selection were fitted in each training fold."}
  - {not applicable: "No feature was dropped, unless it was constant, undefined or not robust."}
redundancy:
  - {if: [reduction], in: [Methods, Stability], done: "Every model had its features filtered or selected in the folds."}
  - {if: [part_selects], author: "Only some of the configurations selected features; the others kept all."}
  - {if: [not protocol], author: "No feature was removed for redundancy here."}
  - {not done: "No feature was removed for redundancy."}
dimensions:
  - {author: "There were {features} for {training}. Justify that ratio."}
algorithm:
  - {in: [Methods, Configurations], done: "Each algorithm, its grid of settings and the rule of choice are stated."}
model building:
  - {in: [Methods, Configurations], partly: "Every step is stated. Say why these models were chosen."}
split:
  - {in: [Methods, Patient flow], done: "Patients, not images, were split for {design}."}
blind split:
  - {if: [not protocol], author: "The split here was by patient and came first. Confirm that the table was not scaled or selected on all patients."}
  - {if: [surveyed, not external], author: "The split was by patient, and every model step was blind to it. But the preprocessing was chosen from all scans, without their outcomes."}
  - {in: [Methods], done: "The split was by patient and seeded, and every learned step was fitted after it."}
confounders:
  - {if: [confounded], not done: "The study is confounded: its result does not hold among patients who were scanned and recorded alike."}
  - {if: [confounders], in: [Conclusion], partly: "The model was checked against {confounders}. Consider any others."}
  - {author: "The table gave no size, covariate or acquisition to check."}
output:
  - {in: [Methods, Cut-offs], partly: "The model gives {outputs}, and any cut-offs are stated. Say how they would be used."}
explanation:
  - {in: [Importance, SHAP contributions], done: "The final model's predictors are ranked by permutation importance."}

# Testing
testing:
  - {if: [external], in: [Methods], partly: "By {design} and in the {tests}. Say where the external patients came from."}
  - {if: [tests], in: [Methods], done: "Internally, by {design} and in the {tests}."}
  - {in: [Methods], done: "Internally, by {design}."}
internal test:
  - {if: [held_out], in: [Performance], done: "The final model was tested on held-out patients."}
  - {if: [left_sites_out], not done: "Each fold tested another site, and no patient was held out."}
  - {in: [Performance], done: "The outer folds of {design} played no part in any choice."}
external test:
  - {if: [external], in: [Performance], author: "An external cohort was tested. Confirm that it is from another institution."}
  - {if: [left_sites_out], author: "Each site was left out in turn. Confirm that the sites are other institutions."}
  - {not done: "There was no external cohort."}
measures chosen:
  - {in: [Methods, Performance], partly: "The measures are stated. Say why they suit the question."}
measures:
  - {if: [classes], in: [confusion, Performance], done: "The {score}, sensitivity, specificity, F1 and confusion matrix are given."}
  - {if: [not classes], in: [Performance], done: "The {score} and the outcome's other usual measures are given."}
performance:
  - {in: [Performance, calibration], done: "The {score} is given for unseen patients, with its 95% interval."}
performance in groups:
  - {if: [subgroups], in: [Performance, Subgroups], done: "Given with 95% intervals, overall and by {subgroups}."}
  - {in: [Performance], partly: "Given with 95% intervals, but for no subgroup."}
fairness:
  - {if: [subgroups], in: [Subgroups], partly: "Performance is given by {subgroups}. Say what follows for fairness."}
uncertainty:
  - {in: [Performance, Methods], done: "Each main estimate has a 95% interval, and its method is stated."}
calibration:
  - {in: [calibration], done: "Predictions for unseen patients are plotted against their outcomes."}
  - {not done: "The report has no calibration plot."}
paired test:
  - {if: [compared], in: [Comparisons, Methods], done: "By {test}, with no correction for multiplicity."}
  - {not applicable: "No models were compared."}
non-radiomic:
  - {if: [clinical], in: [Comparisons, decision curve], done: "The model was compared with {clinical}, by {test}."}
  - {not done: "The model was compared with neither size nor covariates."}
simple model:
  - {if: [clinical], in: [Comparisons], done: "The model was tested against a plain model of {clinical}, or guessing if that was better."}
  - {if: [permuted], in: [Permutation test], done: "The model was tested against shuffled outcomes."}
  - {author: "The interval of the {score} is set against chance, but no simpler model was fitted."}
clusters:
  - {if: [sites], in: [Sites], done: "Performance is given at each of {sites}, and the {score} is within them."}
  - {not applicable: "The training patients have no second site."}
updating:
  - {not applicable: "The model was not updated after any test."}
applied:
  - {if: [tests], in: [Methods, Files and versions], done: "The test patients were scored by the model in model.ermodel."}
  - {not applicable: "There was no separate test set."}
no deep learning:
  - {not applicable: "No network was trained on the images."}

# Sharing
conclusion:
  - {in: [Conclusion], author: "The conclusion states what the numbers support."}
limitations:
  - {in: [Cautions], author: "Start from the report's cautions."}
share features:
  - {author: "The feature table can be deposited, if consent allows."}
share settings:
  - {in: [Files and versions], author: "protocol.yaml and the versions reproduce the analysis. Publish them."}
share model:
  - {in: [Sharing the model, Score], author: "model.ermodel is the whole model. Say where it is published."}
