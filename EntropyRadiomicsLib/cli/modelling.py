"""The commands that fit or use a model: demo, study and predict."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from EntropyRadiomicsLib.cli import options
from EntropyRadiomicsLib.cli.output import finish, say, say_choices, show_table
from EntropyRadiomicsLib.core.wording import counted

_MOST_SHOWN = 10
_Event = Annotated[
    str | None, Option(metavar="COLUMN", help="For survival: 1, yes or dead if follow-up ended in the event.")
]


def demo(
    output: options.StudyFolder,
    protocol: options.Protocol = "auto",
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Run a whole study on synthetic phantom lesions."""
    from EntropyRadiomicsLib.workflows.demo import demo

    done = demo(output, protocol=protocol, overwrite=overwrite, jobs=jobs, scheduler=scheduler)
    say(f"{done.conclusion}\n")
    say(f"The synthetic cohort is in {output / 'phantoms'}. Open {output / 'report.html'} in a browser.")
    finish(done.table.failures, [notice] if (notice := done.result.privacy_notice) else [])


def study(
    source: Annotated[
        Path, Argument(metavar="COHORT|FEATURES", help="A cohort's table or folder, or a feature table.")
    ],
    output: options.StudyFolder,
    label: Annotated[
        str | None, Option(metavar="COLUMN", help="The classes to predict, or `segment` for the segment's name.")
    ] = None,
    positive: Annotated[
        str | None,
        Option(metavar="CLASS", help="Of two classes, the one to find; by default the disease or the rarer."),
    ] = None,
    time: Annotated[str | None, Option(metavar="COLUMN", help="For survival: the length of follow-up.")] = None,
    event: _Event = None,
    horizon: Annotated[
        float | None,
        Option(metavar="TIME", help="The time at which survival is judged; by default near the median follow-up."),
    ] = None,
    value: Annotated[str | None, Option(metavar="COLUMN", help="A measured value to predict.")] = None,
    protocol: Annotated[str | None, options.PROTOCOL] = None,
    patient: options.Patient = "patient",
    covariates: Annotated[str, Option(metavar="A,B", help="Clinical columns to use as predictors too.")] = "",
    features: Annotated[
        list[str] | None, Option(metavar="PATTERN", help="Use only these columns as features; * matches anything.")
    ] = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="PATTERN", help="Leave these columns out; repeat for more.")
    ] = None,
    site: Annotated[str | None, Option(metavar="COLUMN", help="The column of hospitals or scanners.")] = None,
    subgroups: Annotated[
        str,
        Option(metavar="A,B", help="Give the result within these columns' categories; numbers are cut at the median."),
    ] = "",
    segment: options.Segments = None,
    labels: options.Labels = None,
    external: Annotated[Path | None, Option(metavar="COHORT|FEATURES", help="Test the final model on these.")] = None,
    external_site: Annotated[
        str | None, Option(metavar="NAME", help="Hold this site out as the external cohort.")
    ] = None,
    second_reader: Annotated[
        Path | None, Option(metavar="COHORT|FEATURES", help="The same cases with other masks, for a robustness filter.")
    ] = None,
    keep: options.Keep = "",
    engine: options.Engine = "native",
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Train and validate a model of classes, survival or a value, and write its report."""
    from EntropyRadiomicsLib.workflows.study import run_study

    done = run_study(
        source,
        label,
        positive=positive,
        time=time,
        event=event,
        horizon=horizon,
        value=value,
        protocol=protocol,
        patient=patient,
        covariates=covariates,
        features=features,
        exclude=exclude,
        site=site,
        subgroups=subgroups,
        segment=segment,
        labels=labels,
        external=external,
        external_site=external_site,
        second_reader=second_reader,
        output=output,
        overwrite=overwrite,
        keep=keep,
        engine=engine,
        jobs=jobs,
        scheduler=scheduler,
    )
    say_choices(done.protocol.choices)
    say(f"{done.conclusion}\n\nOpen {output / 'report.html'} in a browser.")
    finish(done.failures, [*done.result.warnings, *done.table.warnings])


def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A study's model.ermodel.")],
    source: Annotated[Path, Argument(metavar="IMAGE|COHORT|FEATURES", help="What to score.")],
    output: options.TableOutput,
    mask: options.Mask = None,
    segment: options.Segments = None,
    patient: options.Patient = "patient",
    label: Annotated[
        str | None, Option(metavar="COLUMN", help="True classes, values or times; by default the study's column.")
    ] = None,
    event: _Event = None,
    labels: options.Labels = None,
    covariate: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="A clinical value of one image's patient; repeat for more.")
    ] = None,
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Score new patients with a saved model."""
    from EntropyRadiomicsLib.workflows.predict import load_model

    if malformed := [text for text in covariate or () if "=" not in text]:
        raise BadParameter(f"write {malformed[0]!r} as NAME=VALUE.", param_hint="--covariate")
    covariates = dict(text.split("=", 1) for text in covariate or ())
    if len({name.casefold() for name in covariates}) < len(covariate or ()):
        raise BadParameter("a name is given twice.", param_hint="--covariate")
    loaded = load_model(model)
    scored = loaded.score(
        source,
        mask,
        segment=segment,
        patient=patient,
        label=label,
        event=event,
        labels=labels,
        covariates=covariates,
        output=output,
        overwrite=overwrite,
        jobs=jobs,
        scheduler=scheduler,
    )
    if len(scored.predictions) <= _MOST_SHOWN:
        show_table(scored.predictions.filter(regex="^(?!(overall_)?curve_at_|contributions$|warnings$)"))
    say(f"Wrote {counted(len(scored.predictions), 'prediction')} to {output}.\n{loaded}")
    if scored.validation:
        say(scored.validation_text)
    finish(scored.failures, scored.warnings)
