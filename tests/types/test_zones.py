from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from workbench.errors import WorkbenchError
from workbench.types.zones import parse_zone, to_instant, to_local

EPOCH = datetime(1970, 1, 1)
MICROSECOND = timedelta(microseconds=1)
ZONES = ["America/New_York", "Europe/Dublin", "Australia/Lord_Howe", "Pacific/Apia", "Africa/Casablanca", "GMT-03:30"]


def micros(moments):
    return np.array([(moment.replace(tzinfo=None) - EPOCH) // MICROSECOND for moment in moments])


def half_hours(year):
    return [datetime(year, 1, 1) + timedelta(minutes=30 * step) for step in range(365 * 48)]


@pytest.mark.parametrize("name", ZONES)
def test_instants_show_the_wall_clock_in_any_year(name):
    zone = parse_zone(name)
    far_apart = [datetime(year, month, 1) for year in (2, 1700, 1900, 2100, 2800, 9998) for month in (1, 7)]
    instants = [moment.replace(tzinfo=UTC) for moment in (*half_hours(2011), *far_apart)]

    assert to_local(micros(instants), zone).tolist() == micros(each.astimezone(zone) for each in instants).tolist()


@pytest.mark.parametrize("name", ZONES)
def test_a_skipped_time_moves_forward_and_a_repeated_one_takes_the_pass_asked_for(name):
    zone = parse_zone(name)
    clocks = half_hours(2011)
    first, second = (micros(each.replace(tzinfo=zone, fold=fold).astimezone(UTC) for each in clocks) for fold in (0, 1))

    assert to_instant(micros(clocks), zone).tolist() == first.tolist()
    assert to_instant(micros(clocks), zone, later=True).tolist() == np.maximum(first, second).tolist()


@pytest.mark.parametrize("name", ["UTC", "Asia/Shanghai", "GMT+08:00", "GMT+8"])
def test_a_zone_keeps_its_name(name):
    assert str(parse_zone(name)) == name


@pytest.mark.parametrize(
    ("name", "offered"),
    [
        ("shanghai", "Asia/Shanghai"),
        ("asia/tokyo", "Asia/Tokyo"),
        ("UTC+8", "GMT+08:00"),
        ("+08:00", "GMT+08:00"),
        ("GMT+25", "GMT+08:00"),
        ("PST", "GMT+08:00"),
        ("../zone.tab", "GMT+08:00"),
    ],
)
def test_a_name_that_flink_refuses_gets_a_way_out(name, offered):
    with pytest.raises(WorkbenchError) as refusal:
        parse_zone(name)

    assert offered in refusal.value.fix
