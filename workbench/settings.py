"""What SET can change."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta, tzinfo
from functools import cached_property

import tzlocal

from workbench.errors import UnsupportedError, WorkbenchError
from workbench.limits import LIMITS, Chosen, read_limits
from workbench.options import declared, option, parse_duration, parse_positive, read_options, refuse_unknown
from workbench.types.zones import parse_zone

# Flink accepts any key, and most only tune a cluster. With another value than this, these would change any answer.
_FIXED = {
    "table.sql-dialect": "default",
    "table.exec.legacy-cast-behaviour": "disabled",
    "table.legacy-nested-row-nullability": "false",
    "table.exec.sort.default-limit": "-1",
    "table.exec.sort.non-temporal.enabled": "false",
    "table.exec.deduplicate.insert-update-after-sensitive-enabled": "true",
    "execution.savepoint.path": "",
    "execution.state-recovery.path": "",
}


def _parse_pairs(text: str) -> tuple[tuple[str, str], ...]:
    pairs = (each.partition(":") for each in text.split(",") if each.strip())
    return tuple((key.strip(), value.strip()) for key, _, value in pairs)


def _parse_millis(text: str) -> int:
    return parse_duration(text) // timedelta(milliseconds=1)


@dataclass(frozen=True)
class Settings:
    zone_name: str = option(
        "table.local-time-zone", default="default", help="The session's time zone. By default, the machine's."
    )
    runtime_mode: str = option(
        "execution.runtime-mode",
        default="streaming",
        choices=("streaming", "batch"),
        help="Batch mode reads all input first, so no row is late and no result is updated.",
    )
    not_null_enforcer: str = option(
        "table.exec.sink.not-null-enforcer",
        default="ERROR",
        choices=("ERROR", "DROP"),
        help="What an INSERT does with a NULL for a NOT NULL column.",
    )
    length_enforcer: str = option(
        "table.exec.sink.type-length-enforcer",
        default="IGNORE",
        choices=("IGNORE", "TRIM_PAD", "ERROR"),
        help="What an INSERT does with text or bytes of another length than the column declares.",
    )
    nested_enforcer: str = option(
        "table.exec.sink.nested-constraint-enforcer",
        default="IGNORE",
        choices=("IGNORE", "ROWS", "ROWS_AND_COLLECTIONS"),
        help="Whether an INSERT checks the parts of nested values too.",
    )
    rowtime_inserter: str = option(
        "table.exec.sink.rowtime-inserter",
        default="ENABLED",
        choices=("ENABLED", "DISABLED"),
        help="If disabled, an INSERT may write several event-time columns.",
    )
    upsert_materialize: str = option(
        "table.exec.sink.upsert-materialize",
        default="AUTO",
        choices=("AUTO", "NONE", "FORCE"),
        help="Only with AUTO does an INSERT ever need ON CONFLICT.",
    )
    requires_on_conflict: bool = option(
        "table.exec.sink.require-on-conflict",
        default=True,
        help="Whether updates by another key than the table's need ON CONFLICT.",
    )
    allows_option_hints: bool = option(
        "table.dynamic-table-options.enabled", default=True, help="Whether OPTIONS hints are allowed."
    )
    mini_batch: bool = option(
        "table.exec.mini-batch.enabled",
        default=False,
        help="Whether to plan as Flink does for mini-batches. Results still change with every row.",
    )
    state_ttl: int = option(
        "table.exec.state.ttl",
        default=0,
        parse=_parse_millis,
        help="How long state that no watermark frees is kept after its last change. 0 is for ever.",
    )
    idle_timeout: int = option(
        "table.exec.source.idle-timeout",
        default=0,
        parse=_parse_millis,
        help="After how long a silent table stops holding back the watermark of others. 0 is never.",
    )
    cdc_duplicates: bool = option(
        "table.exec.source.cdc-events-duplicate",
        default=False,
        help="Whether a table of changes may repeat one. Its PRIMARY KEY then tells which to ignore.",
    )
    checkpoint_interval: int = option(
        "execution.checkpointing.interval",
        default=0,
        parse=_parse_millis,
        help="How often a job takes a checkpoint. If set, it also tells its Kafka consumer group how far it has read.",
    )
    checkpoint_folder: str = option(
        "workbench.checkpoints",
        default="",
        portable=False,
        help="The folder that jobs keep their checkpoints in, and resume from, as with --checkpoints.",
    )
    shares_ids: bool = option(
        "workbench.use-declared-ids",
        default=False,
        portable=False,
        help="Whether a job in the app may commit offsets to the consumer groups that its tables declare.",
    )
    resends: bool = option(
        "workbench.resend-in-doubt",
        default=False,
        portable=False,
        help="Whether a job that cannot tell which rows an exactly-once sink has committed sends them again.",
    )
    job_parameters: tuple[tuple[str, str], ...] = option(
        "pipeline.global-job-parameters",
        default=(),
        parse=_parse_pairs,
        help="Values for Python functions to read in `open`, written as key:value,key:value.",
    )
    printed_width: int = option(
        "table.display.max-column-width",
        default=30,
        parse=parse_positive,
        help="How wide a column of text is in the Python API's print().",
    )
    batch_size: int = option(
        "workbench.batch-size",
        default=131_072,
        parse=parse_positive,
        portable=False,
        help="The most rows that are processed at once. It never changes an answer.",
    )
    limits: Chosen = ()

    @staticmethod
    def of(given: Mapping[str, str]) -> "Settings":
        own_keys = [key for key in given if key.startswith("workbench.")]
        refuse_unknown(own_keys, KEYS, "The workbench")
        for key, value in given.items():
            if key in _FIXED and value.strip().lower() != _FIXED[key]:
                raise UnsupportedError(
                    f"'{key}' = '{value}' changes answers, and is not supported yet.", fix="Remove the setting."
                )
        if given.get("execution.runtime-mode", "").lower() == "automatic":
            raise WorkbenchError("Flink SQL has no automatic mode.", fix="Choose 'streaming' or 'batch'.")
        settings = replace(read_options(Settings, given), limits=read_limits(given))
        if settings.zone_name != "default":
            parse_zone(settings.zone_name)
        return settings

    @property
    def batch_mode(self) -> bool:
        return self.runtime_mode == "batch"

    @cached_property
    def zone(self) -> tzinfo:
        if self.zone_name != "default":
            return parse_zone(self.zone_name)
        local = tzlocal.get_localzone()
        return parse_zone("UTC") if str(local) == "Etc/UTC" else local


KEYS = (*(each.key for each in declared(Settings)), *LIMITS)
"""The settings that are followed."""
