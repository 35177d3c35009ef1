# yaml-language-server: $schema=../docs/config.schema.json
title: Risk classification of breast tumours
dataset: ../data/breast_cancer.csv
outcome: diagnosis
positive_class: M
class_names: {M: Malignant, B: Benign}
models:
  - name: radius
    predictor: radius_mean
    cutoffs: [closest_topleft, 15, 11]
  - name: compactness
    predictor: compactness_mean
  - name: combined
    logistic: [radius_mean, compactness_mean]
notes:
  data: |
    Each row is a fine-needle aspirate of a breast mass, from the Wisconsin Diagnostic Breast Cancer study
    (Wolberg, Street and Mangasarian; CC BY 4.0). Both measurements describe the cell nuclei in an image of the
    aspirate: **radius** is their mean size, and **compactness** grows as their outline becomes less round.
  discussion: |
    **Which error is worse?** A false negative. It sends home a patient whose cancer could have been treated
    early, and nothing prompts a second look. A false positive costs a biopsy and some anxious days, and the biopsy
    corrects it. A test that decides who gets a biopsy should therefore give up specificity for sensitivity. The
    cutoff closest to the top-left corner does not do that: it weighs the two error *rates* alike.

    **Three things that could make a better model**

    1. *Use more of the image.* Texture, concavity and the largest nuclei of each sample are in the same file, and
       describe things that size and compactness do not.
    2. *Choose the cutoff by its consequences.* State the sensitivity that the clinic needs, or what a missed
       cancer costs against a needless biopsy, and leave a gray zone for cases that call for another test.
    3. *Test it elsewhere.* These samples come from one hospital. Another laboratory's staining, and the far lower
       share of cancers in screening, would move both the cutoff and the predictive values.
