"""What `crewrift-gen check` finds in plans/ and in the metrics of mkdocs.yml."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from generator.archive.layout import Archive
from generator.archive.plans.reading import at_declaration, parse_plan
from generator.errors import BadFile, BadMetric
from generator.experiment.plans.schema import Plan
from generator.files import read_text
from generator.measures.declared import Declared
from generator.measures.own_metrics import declared_info
from generator.measures.seats import Seats
from generator.measures.sql.running import run_in
from generator.measures.sql.sandbox import Sandbox, open_sandbox
from generator.model.tabulating import tabulate


def plan_problems(archive: Archive) -> Iterator[BadFile]:
    """The first mistake in each file. All their SQL is tried in one process, over no seats."""
    declared = archive.config.settings.metrics
    try:
        for key, each in declared.items():
            declared_info(key, each)
    except BadMetric as error:
        yield BadFile(archive.config_file, str(error))
        return
    plans: dict[Path, Plan] = {}
    for path in archive.plan_paths():
        try:
            plans[path] = parse_plan(read_text(path), path, declared)
        except BadFile as error:
            yield error

    with open_sandbox() as sandbox:
        shared_rates = {}
        try:
            shared_rates = _rates(declared, sandbox)
        except BadMetric as error:
            yield BadFile(archive.config_file, str(error))
        for path, plan in plans.items():
            try:
                inherited = {key: rate for key, rate in shared_rates.items() if key not in plan.metrics}
                parse_plan(plan.text, path, declared, inherited | _rates(plan.metrics, sandbox))
            except BadMetric as error:
                yield at_declaration(error, plan, path)
            except BadFile as error:
                yield error


def _rates(declared: Mapping[str, Declared], sandbox: Sandbox) -> dict[str, bool]:
    """Whether each metric is a rate, where the type of its SQL says so. Raises BadMetric for SQL that fails."""
    with_sql = {key: each for key, each in declared.items() if each.queries}
    values = run_in(sandbox, with_sql, Seats(tabulate([])), [], lambda _: None) if with_sql else {}
    return {key: found["sql"].is_condition for key, found in values.items() if found.keys() == {"sql"}}
