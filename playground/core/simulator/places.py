"""Time zones and coordinates for the tools that want those in place of a name."""

from dataclasses import dataclass
from functools import cache

from playground.core.simulator import lexicon


@dataclass(frozen=True)
class City:
    name: str
    zone: str
    latitude: float
    longitude: float


CITIES = {
    written.replace("_", " ").lower(): City(name.replace("_", " "), zone, float(latitude), float(longitude))
    for name, japanese, zone, latitude, longitude in (row.split(",") for row in lexicon.CITIES.split())
    for written in (name, japanese)
}


def city_named(place: str) -> City | None:
    return CITIES.get(place.partition(",")[0].lower())


def zone_of(place: str) -> str:
    """The place itself if its zone is unknown."""
    city = city_named(place)
    return city.zone if city else _zones().get(place.partition(",")[0].lower(), place)


@cache
def _zones() -> dict[str, str]:
    from zoneinfo import available_timezones

    zones = {
        zone.rpartition("/")[2].replace("_", " ").lower(): zone for zone in sorted(available_timezones())
    }
    return zones | {"日本": "Asia/Tokyo", "japan": "Asia/Tokyo"}
