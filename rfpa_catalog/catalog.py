"""`Catalog`: the library's public face. Its methods import the heavy modules only when they are called."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack

from rfpa_catalog.errors import UsageError
from rfpa_catalog.garbage_collection import collector_paused
from rfpa_catalog.plan import Plan
from rfpa_catalog.search.filters import Filters, completions, read_phrase, search_for
from rfpa_catalog.search.find import Found, cypher_of, find, find_ids
from rfpa_catalog.search.names import own_fields
from rfpa_catalog.store import originals
from rfpa_catalog.store.connection import Connection
from rfpa_catalog.store.properties import FORMAT
from rfpa_catalog.store.store import Store, access_file

if TYPE_CHECKING:
    from geopandas import GeoDataFrame
    from neo4j import Auth, Driver
    from networkx import Graph
    from pandas import DataFrame

    from rfpa_catalog.evaluation.brief import BriefLike
    from rfpa_catalog.evaluation.check import Checked
    from rfpa_catalog.evaluation.results import Evaluation
    from rfpa_catalog.evaluation.sets import PlanSet
    from rfpa_catalog.ingest.report import Report
    from rfpa_catalog.ingest.sources import Input
    from rfpa_catalog.mending.change import Edited
    from rfpa_catalog.metrics.comparison import Comparison
    from rfpa_catalog.reading.outline import Given
    from rfpa_catalog.reading.profile import Profile
    from rfpa_catalog.search.facets import Count
    from rfpa_catalog.search.similar import Neighbours
    from rfpa_catalog.search.tree import Reading
    from rfpa_catalog.store.editing import Corrected
    from rfpa_catalog.store.originals import Original


class Catalog:
    """A library of plans in Neo4j. Threads may share one.

    `Catalog.open(...)` finds or starts the database. `Catalog(driver)` uses the caller's own driver, and
    leaves it open. In the examples, `catalog` holds the demo library as the project `demo`.
    """

    def __init__(self, driver: Driver | Store, *, database: str | None = None) -> None:
        self.store = driver if isinstance(driver, Store) else Store(Connection(driver, database))
        self.store.write_count()

    @classmethod
    def open(
        cls,
        catalog: str | Path | None = None,
        *,
        auth: tuple[str, str] | Auth | None = None,
        database: str | None = None,
        wait_for_restart: bool = True,
    ) -> Self:
        """Open the private database in a folder, starting it if need be, or a server by its address.

        The defaults are `RFPA_CATALOG`, `NEO4J_USERNAME`, `NEO4J_PASSWORD` and `NEO4J_DATABASE`. While the
        database restarts, a call waits for it; without `wait_for_restart` it raises `DatabaseError` at once.
        """
        connection = Connection.open(catalog, auth=auth, database=database)
        try:
            opened = cls(Store(connection))
        except BaseException:
            connection.close()
            raise
        connection.wait_for_restart = wait_for_restart
        return opened

    def acting_as(self, user: str, *, projects: Iterable[str] | None = None) -> Self:
        """The same catalog for one user: changes carry their name, and only `projects` exist for them.

        >>> catalog.acting_as("ann", projects=["Mill Lane"]).find().total
        0
        """
        return type(self)(Store(self.store.connection, None if projects is None else list(projects), user))

    def close(self) -> None:
        """Close the connection. A private database stays up for the next command."""
        self.store.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __contains__(self, plan_id: str) -> bool:
        return bool(self.store.current_ids([plan_id]))

    def write_count(self) -> int:
        """A number that grows with every write, so that a cache can tell when it is out of date.

        >>> catalog.write_count() > 0
        True
        """
        return self.store.write_count()

    def ingest(
        self,
        *inputs: Input,
        project: str | None = None,
        north: float | None = None,
        profile: Profile | str | os.PathLike[str] | None = None,
        loader: str | None = None,
        replace: bool = False,
        supersedes: str | None = None,
        uploaded: bool = False,
        detail: Mapping[str, Any] | None = None,
        scheduler: str | None = None,
        timeout: float | None = None,
        progress: Callable[[Report], None] = lambda _: None,
    ) -> Report:
        """Read files, folders, zips and GeoDataFrames into the catalog. What fails is in the report.

        Args:
            project: The default is the name of the folder.
            north: Degrees clockwise from +y, in place of what the files say.
            replace: Let a file take an id that another file, or another building, holds.
            supersedes: The id or path of a stored file, whose plans the one file given takes over.
            uploaded: The paths are temporary: identify the files by project and name, and keep them.
            detail: What the log is to keep of the request. All who see any part of the change see it.
            scheduler: The address of a Dask cluster that is to read them.
            timeout: The seconds that one file may take.
            progress: Called now and then with the report so far. All that it counts is committed.

        >>> from rfpa_catalog.demo import write_library
        >>> catalog.ingest(write_library("flats")[0], project="Alder Court").added
        16
        """
        from rfpa_catalog.ingest.pipeline import ingest
        from rfpa_catalog.ingest.sources import Source, sources
        from rfpa_catalog.reading.options import Options

        self.store.check_writable(project)
        options = Options.checked(north, profile, loader)
        with sources(inputs, project=project) as found:
            sent = list(map(Source.uploaded, found)) if uploaded else []
            report = ingest(
                self.store,
                sent or found,
                options,
                project_given=project is not None,
                replace=replace,
                supersedes=supersedes,
                detail=detail,
                scheduler=scheduler,
                timeout=timeout,
                progress=progress,
            )
            if known := [source for source in sent if source.shown in report.outcomes]:
                stored = ((report.outcome(source).file_id, source) for source in known)
                originals.keep(self.store, {file_id: source for file_id, source in stored if file_id})
            return report

    def originals(self, file_id: str) -> list[dict[str, Any]]:
        """What was uploaded as one file, the latest first. `current` marks the content that its plans have.

        >>> [(row["name"], row["current"]) for row in catalog.originals("demo/alder-court.geojson")]
        [('alder-court.geojson', True)]
        """
        return originals.listed(self.store, file_id)

    def read_original(self, original_id: str) -> Original:
        """The `name`, `size` and `content` of a file that `originals` lists.

        >>> (row,) = catalog.originals("demo/alder-court.geojson")
        >>> len(b"".join(catalog.read_original(row["original_id"]).content)) == row["size"]
        True
        """
        return originals.read(self.store, original_id)

    def check_ingest(self, *, project: str, loader: str | None = None) -> None:
        """Raise what `ingest` would for a project that is out of reach or an unknown loader.

        >>> catalog.acting_as("ann", projects=["Mill Lane"]).check_ingest(project="demo")
        Traceback (most recent call last):
        rfpa_catalog.errors.RefusedError: Plans can go only into these projects: Mill Lane.
        """
        from rfpa_catalog.reading.options import Options

        self.store.check_writable(project)
        Options.checked(None, None, loader)

    def add(self, plans: Iterable[Plan], *, project: str) -> Report:
        """Store plans that are in memory. A plan's `plan_id` is its name, and replaces one of that name.

        >>> catalog.add([catalog.plan("demo/alder-court.geojson#1.01")], project="Studies").added
        1
        """
        from rfpa_catalog.ingest.pipeline import add

        self.store.check_writable(project)
        return add(self.store, plans, project)

    def categorize(
        self,
        *,
        project: str | None = None,
        refresh: bool = False,
        progress: Callable[[int], None] = lambda _: None,
    ) -> list[dict[str, Any]]:
        """The program → graph → location tree, a row for each category. `refresh` first recomputes it.

        >>> [row["level"] for row in catalog.categorize()[:3]]
        ['program', 'graph', 'location']
        """
        from rfpa_catalog.store.categories import category_tree

        if refresh:
            from rfpa_catalog.store import editing

            editing.refresh(self.store, self.store.plan_ids(project), progress)
        return category_tree(self.store, project)

    def projects(self) -> dict[str, int]:
        """The number of plans in each project.

        >>> catalog.projects()
        {'demo': 64}
        """
        return self.store.project_sizes()

    def find(
        self,
        phrase: str = "",
        *,
        order: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        one_per_type: bool = False,
        also: Sequence[str] = (),
        **filters: Unpack[Filters],
    ) -> Found:
        """The plans that meet both the phrase and the filters. `also` names more properties for each row.

        `order` is a column or an own field, such as `area`, or `-area` for the largest first. Without it, the
        rows are in the order that the phrase asks for, or else by id.

        >>> catalog.find("two-bed plans with south balcony", area=(55, 90), limit=1).ids
        ['demo/alder-court.geojson#1.01']
        """
        search = search_for(self.store, phrase, **filters)
        if one_per_type:
            from rfpa_catalog.search import types

            search = types.one_per_type(self.store, search)
        return find(self.store, search, order=order, limit=limit, offset=offset, also=also)

    def cypher(self, phrase: str = "", *, order: str | None = None, **filters: Unpack[Filters]) -> str:
        """The Cypher that `find` runs, with its values written in.

        >>> len(catalog.query_rows(catalog.cypher("studio"))) == catalog.find("studio").total
        True
        """
        return cypher_of(self.store, search_for(self.store, phrase, **filters), order=order)

    def read_phrase(self, phrase: str) -> Reading:
        """How a phrase is understood: its `conditions`, `order`, `notes` and `alternatives`.

        >>> catalog.read_phrase("studio").conditions
        (Feature(name='studio'),)
        """
        return read_phrase(self.store, phrase)

    def completions(self, text: str) -> list[str]:
        """Whole phrases that finish a half-typed one.

        >>> "2 bed with balcony" in catalog.completions("2 bed with balc")
        True
        """
        return completions(self.store, text)

    def fields(self) -> list[str]:
        """The keys of the firm's own fields, which `find` takes in `where`, `order` and `also`.

        >>> _ = catalog.set(find="studio", fields={"status": "built"})
        >>> catalog.fields()
        ['status']
        """
        return own_fields(self.store)

    def facets(
        self, phrase: str = "", *, fields: Sequence[str] = (), **filters: Unpack[Filters]
    ) -> dict[str, list[Count]]:
        """How many of the plans that `find` gives have each bedroom count, size, project and so on.

        Each own field in `fields` adds the facet `field:KEY`.

        >>> catalog.facets("two-bed")["bathrooms"]
        [Count(value=1, plans=26), Count(value=2, plans=7)]
        """
        from rfpa_catalog.search.facets import facets

        return facets(self.store, search_for(self.store, phrase, **filters), fields)

    def branches(
        self, phrase: str = "", *, limit: int = 100, offset: int = 0, **filters: Unpack[Filters]
    ) -> Found:
        """One level of the category tree: the programs, or what lies directly within `category`.

        >>> [row["level"] for row in catalog.branches(category="1-1-1-0-1-hall1")]
        ['graph']
        """
        from rfpa_catalog.search.facets import branches

        search = search_for(self.store, phrase, **filters)
        return branches(self.store, search, parent=filters.get("category"), limit=limit, offset=offset)

    def similar(
        self,
        plan: str | Plan,
        phrase: str = "",
        *,
        k: int = 10,
        any_orientation: bool = False,
        one_per_type: bool = False,
        **filters: Unpack[Filters],
    ) -> Neighbours:
        """The `k` nearest plans that match: by rooms, then by RFP-GED, then location, then RFP-IoU.

        With `one_per_type`, only the nearest of a type's copies is given, with their number in `instances`.

        >>> catalog.similar("demo/alder-court.geojson#1.01", k=1).ids
        ['demo/alder-court.geojson#2.01']
        """
        from rfpa_catalog.search.similar import similar

        search = search_for(self.store, phrase, **filters)
        return similar(
            self.store, plan, search, k=k, any_orientation=any_orientation, one_per_type=one_per_type
        )

    def types(
        self, phrase: str = "", *, limit: int | None = None, offset: int = 0, **filters: Unpack[Filters]
    ) -> Found:
        """The types among the plans that match, most used first. Turned or mirrored copies are one type.

        >>> catalog.types("two-bed")[0]["instances"]
        4
        """
        from rfpa_catalog.search.types import types

        return types(self.store, search_for(self.store, phrase, **filters), limit=limit, offset=offset)

    def instances(self, plan_id: str) -> Found:
        """All plans of one plan's type, itself included.

        >>> catalog.instances("demo/alder-court.geojson#1.01").total
        4
        """
        from rfpa_catalog.search.types import instances

        return instances(self.store, plan_id)

    def fit(
        self,
        outline: Given,
        phrase: str = "",
        *,
        entrance: str | None = None,
        windows: str | Sequence[str] = (),
        k: int = 20,
        **filters: Unpack[Filters],
    ) -> Found:
        """The plans that fit a (width, depth) in metres, a polygon or a file's outline, fullest first.

        >>> catalog.fit((8, 10), "one-bed", k=1).ids
        ['demo/orchard-lane.geojson#10']
        """
        from rfpa_catalog.reading.outline import outline_of
        from rfpa_catalog.search.fit import fit

        search = search_for(self.store, phrase, **filters)
        return fit(self.store, outline_of(outline), search, entrance=entrance, windows=windows, k=k)

    def select(
        self, plans: str | Iterable[str] = (), *, project: str | None = None, find: str | None = None
    ) -> list[str]:
        """The ids of the plans named, or else of those in a project, or found by a phrase, or both.

        >>> catalog.select(project="demo", find="four bedrooms, one storey")
        ['demo/alder-court.geojson#4.01']
        """
        ids = _listed(plans)
        if ids and (project is not None or find is not None):
            raise UsageError("Name plans, or give a project or a phrase, but not both.")
        if ids:
            return self.store.checked_ids(ids)
        search = search_for(self.store, find or "", project=project)
        if not search.conditions and not (find or "").strip():
            raise UsageError('Say which plans: their ids, a project, or a phrase such as "all plans".')
        return find_ids(self.store, search)

    def query(
        self,
        cypher: str,
        /,
        parameters: Mapping[str, Any] | None = None,
        *,
        write: bool = False,
        iou_to: str | Plan | None = None,
        phrase: str = "",
        order: str | None = None,
        **filters: Unpack[Filters],
    ) -> DataFrame:
        """Cypher or a named query as a table: a GeoDataFrame where a column holds rooms' polygons.

        >>> catalog.query("MATCH (p:Plan {bedrooms: $n}) RETURN p.name, p.area", {"n": 3}).shape
        (10, 2)
        """
        from rfpa_catalog.frames import to_dataframe

        rows = self.query_rows(
            cypher, parameters, write=write, iou_to=iou_to, phrase=phrase, order=order, **filters
        )
        return to_dataframe(rows)

    def query_rows(
        self,
        cypher: str,
        /,
        parameters: Mapping[str, Any] | None = None,
        *,
        write: bool = False,
        iou_to: str | Plan | None = None,
        timeout: float | None = None,
        phrase: str = "",
        order: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        **filters: Unpack[Filters],
    ) -> Found:
        """Cypher or a named query as plain rows. `iou_to` adds `rfp_iou` to each row that has a `plan_id`.

        A named query also takes a search, by `phrase` and filters, an `order` and an `offset`.

        >>> catalog.query_rows("MATCH (p:Plan:TwoBed) RETURN count(p) AS plans")
        [{'plans': 33}]
        >>> catalog.query_rows("second_wc", phrase="two-bed", order="-area", limit=2).total
        7
        """
        from rfpa_catalog.search.queries import add_rfp_iou, query

        reference = None if iou_to is None else self.plan(iou_to)
        search = search_for(self.store, phrase, **filters)
        page: dict[str, Any] = {"order": order, "limit": limit, "offset": offset}
        rows = query(self.store, cypher, parameters, search, write=write, timeout=timeout, **page)
        if reference:
            add_rfp_iou(self.store, rows, reference)
        return rows

    def plan(self, plan: str | Plan) -> Plan:
        """The whole plan with this id. A `Plan` is returned as it is.

        >>> len(catalog.plan("demo/alder-court.geojson#1.01").rooms)
        8
        """
        return plan if isinstance(plan, Plan) else self.store.plans([plan])[0]

    def plans(self, ids: Iterable[str]) -> list[Plan]:
        """Whole plans, in the order in which their ids are given.

        >>> [plan.north for plan in catalog.plans(catalog.find("studio", limit=2).ids)]
        [180.0, 180.0]
        """
        return self.store.plans(ids)

    def show(self, plan_id: str) -> dict[str, Any]:
        """A plan's properties, with its own `fields`, its `rooms` and its `links`.

        >>> catalog.show("demo/alder-court.geojson#1.01")["area"]
        71.3
        """
        from rfpa_catalog.store.schedule import schedule

        return schedule(*next(self.store.rows([plan_id])))

    @collector_paused()
    def rooms(self, ids: str | Iterable[str]) -> GeoDataFrame:
        """A row for each room of some plans, with its polygon in metres.

        >>> catalog.rooms("demo/alder-court.geojson#1.01").query("type == 'bedroom'")["area"].tolist()
        [13.53, 10.15]
        """
        from rfpa_catalog.frames import to_dataframe
        from rfpa_catalog.store.schedule import schedule

        plans = (schedule(*row) for row in self.store.rows(_listed(ids)))
        return to_dataframe(
            [{"plan_id": plan["plan_id"], **room} for plan in plans for room in plan["rooms"]]
        )

    def gallery(self, ids: Iterable[str], *, title: str = "Plans", subtitle: str = "") -> str:
        """One self-contained HTML page of drawings, grouped by category.

        >>> "<svg" in catalog.gallery(catalog.find("studio").ids, title="Studios")
        True
        """
        from rfpa_catalog.drawing.gallery import gallery
        from rfpa_catalog.metrics.category import categorize
        from rfpa_catalog.store.record import plans_of

        rows = [(*row,) for row in self.store.rows(ids)]
        paths = {properties["plan_id"]: properties["category"] for properties, *_ in rows}
        entries = [(plan, categorize(plan)) for plan in plans_of(rows)]
        return gallery(entries, title=title, subtitle=subtitle, paths=paths)

    def buildings(self, *, project: str | None = None, limit: int | None = None, offset: int = 0) -> Found:
        """A row for each building, with its `building_id`, floors, unit mix, flats a core and net to gross.

        >>> from rfpa_catalog.demo import write_block
        >>> _ = catalog.ingest(write_block("block.geojson"), project="Weir Walk")
        >>> [(row["floors"], row["unit_mix"]) for row in catalog.buildings()]
        [(3, {'1-bed': 7, '2-bed': 5})]
        """
        from rfpa_catalog.search.buildings import buildings

        return buildings(self.store, project=project, limit=limit, offset=offset)

    def building(self, building: str) -> dict[str, Any]:
        """A building's figures, `floors`, `plans` and `shared_spaces`, by its id, its file's or a plan's.

        >>> from rfpa_catalog.demo import write_block
        >>> _ = catalog.ingest(write_block("block.geojson"), project="Weir Walk")
        >>> [floor["flats_per_core"] for floor in catalog.building("Weir Walk/block.geojson")["floors"]]
        [4.0, 4.0, 4.0]
        """
        from rfpa_catalog.search import buildings
        from rfpa_catalog.store.buildings import building_id_of

        return buildings.building(self.store, building_id_of(self.store, building))

    def key_plan(self, building: str, *, storey: int | None = None) -> str:
        """An SVG of a building's floors, or of one. A plan's id gives that plan's floors, and marks it.

        >>> from rfpa_catalog.demo import write_block
        >>> _ = catalog.ingest(write_block("block.geojson"), project="Weir Walk")
        >>> catalog.key_plan("Weir Walk/block.geojson", storey=1).count("data-plan=")
        4
        """
        from rfpa_catalog.drawing.key_plan import key_plan

        return key_plan(self.store, building, storey=storey)

    def compare(self, a: str | Plan, b: str | Plan, *, doors_only: bool = False) -> Comparison:
        """How two plans differ by RFP-A's four steps. A mirrored copy keeps its graph, not its location.

        >>> pair = catalog.compare("demo/alder-court.geojson#1.01", "demo/alder-court.geojson#1.04")
        >>> pair.same_graph, pair.same_location
        (True, False)
        """
        from rfpa_catalog.metrics.comparison import compare

        return compare(self.plan(a), self.plan(b), doors_only=doors_only)

    def evaluate(self, *projects: str, **options: Any) -> Evaluation:
        """The accuracy and diversity of stored projects, with the options of `rfpa_catalog.evaluate`.

        >>> round(catalog.evaluate("demo", rooms="bedroom=2", steps="1")[0]["accuracy"], 2)
        0.52
        """
        from rfpa_catalog.evaluation.evaluate import evaluate

        return evaluate(*map(self.plan_set, projects), **options)

    def plan_set(self, project: str) -> PlanSet:
        """A project as one set for `rfpa_catalog.evaluate`, to score it beside folders of files.

        >>> from rfpa_catalog import evaluate
        >>> evaluate(catalog.plan_set("demo"), rooms="bedroom=2", steps="1")[0]["plans"]
        64
        """
        from rfpa_catalog.evaluation.sets import stored_set

        return stored_set(self.store, project)

    def check(
        self,
        brief: BriefLike | None = None,
        phrase: str = "",
        *,
        standard: str | None = None,
        **filters: Unpack[Filters],
    ) -> Checked:
        """Where the plans that a search finds miss a brief or a standard, and by how much: a row a miss.

        >>> catalog.check({"rooms": {"bathroom": 2}}, "two-bed")[0]["reason"]
        'its bathroom count is 1, not 2'
        >>> {row["measure"] for row in catalog.check(standard="ndss").untold} >= {"height"}
        True
        """
        from rfpa_catalog.evaluation.brief import brief_or_standard
        from rfpa_catalog.evaluation.check import check

        return check(self.store, brief_or_standard(brief, standard), phrase, **filters)

    def draw_check(self, plan: str, brief: BriefLike | None = None, *, standard: str | None = None) -> str:
        """An SVG of a plan with each miss of a brief or a standard marked, and numbered in the rules' order.

        >>> 'data-miss="1"' in catalog.draw_check("demo/alder-court.geojson#1.01", {"rooms": {"study": 3}})
        True
        """
        from rfpa_catalog.evaluation.brief import brief_or_standard
        from rfpa_catalog.evaluation.check import draw_check

        return draw_check(self.store, brief_or_standard(brief, standard), plan)

    def export(
        self,
        plans: str | Iterable[str],
        path: str | os.PathLike[str],
        *,
        force: bool = False,
        progress: Callable[[int], None] = lambda _: None,
    ) -> None:
        """Write plans to a file, whole or not at all. The suffix chooses the format.

        Without `force` it replaces only our own output that nobody has since changed or ingested.

        >>> catalog.export(catalog.find("studio").ids, "studios.geojson")
        >>> Path("studios.geojson").exists()
        True
        """
        from rfpa_catalog.export import export

        export(self.store, _listed(plans), Path(path), force=force, progress=progress)

    def to_networkx(self, plans: str | Iterable[str]) -> Graph[str]:
        """The rooms of some plans as one graph, keyed by `room_id`.

        >>> catalog.to_networkx("demo/alder-court.geojson#1.01").number_of_nodes()
        8
        """
        from rfpa_catalog.export.graph import room_graph

        return room_graph(self.store, _listed(plans))

    def set(
        self,
        plans: str | Iterable[str] = (),
        *,
        project: str | None = None,
        find: str | None = None,
        north: float | Literal["file"] | None = None,
        rooms: Mapping[str, str | None] | None = None,
        reviewed: bool = False,
        fields: Mapping[str, Any] | None = None,
    ) -> Corrected:
        """Correct plans, or give them the firm's own fields. Both survive re-ingest. Returns their ids.

        Args:
            north: Degrees clockwise from +y. `"file"` withdraws the correction.
            rooms: The type for each room name or `room_id`. None or `""` withdraws the correction.
            reviewed: Accept the bedroom count in spite of the present reasons for review.
            fields: Properties such as `status`. None removes one.

        >>> changed = catalog.set(find="studio", fields={"status": "built"})
        >>> catalog.find(where={"status": "built"}).ids == changed
        True
        """
        from rfpa_catalog.history.rereading import plans_in_files
        from rfpa_catalog.store.editing import correct

        ids = self._to_change(plans, project, find)
        return correct(
            self.store,
            ids,
            north=north,
            rooms=rooms or {},
            reviewed=reviewed,
            fields=fields or {},
            in_files=partial(plans_in_files, self.store),
        )

    def plans_with_room(self, name: str, *, project: str) -> list[str]:
        """The ids of a project's plans in which a room's type rests on this name, for `set` to correct.

        A plan in which someone has corrected a room of that name is left out. A plain "Room" finds none, nor
        does a room whose file states its type, as the demo's do.

        >>> catalog.plans_with_room("Bedroom 4", project="demo")
        []
        """
        from rfpa_catalog.search.review import plans_with_room

        return plans_with_room(self.store, name, project)

    def edit(
        self,
        plan: str,
        *,
        split: str | Iterable[str] | None = None,
        merge: str | None = None,
        share: str | Iterable[str] | None = None,
        drop: str | Iterable[str] | None = None,
        door: Sequence[str] | None = None,
        no_door: Sequence[str] | None = None,
        entrance: str | None = None,
        same_as: str | None = None,
        retire: bool = False,
        edits: Iterable[Mapping[str, Any]] = (),
        copies: bool = False,
    ) -> Edited:
        """Mend how a plan or a building was read, as one change. Returns the plans that result.

        A room is a `room_id`, or a name that one room has. The edits hold through later revisions.

        Args:
            split: Rooms to make a dwelling of their own, `share` common space, and `drop` nothing at all.
            merge: A plan of the same building, whose rooms this one takes in.
            door: Two rooms to put a door between, and `no_door` to take it away.
            same_as: A plan, live or retired, that is the same flat. This one takes over from it.
            edits: Any edits, each with a `kind`, as HTTP takes them.
            copies: Make them to the flat's copies on other floors too.

        >>> edited = catalog.edit("demo/alder-court.geojson#1.01", drop="Balcony")
        >>> edited.change, [row["balconies"] for row in edited]
        (2, [0])
        """
        from rfpa_catalog.mending.change import edit

        of_rooms = {"split": split, "share": share, "drop": drop, "door": door, "no_door": no_door}
        requests: list[Mapping[str, Any]] = [
            *(
                {"kind": kind, "rooms": _listed(rooms)}
                for kind, rooms in of_rooms.items()
                if rooms is not None
            ),
            *[{"kind": "merge", "plan": merge}] * (merge is not None),
            *[{"kind": "entrance", "room": entrance}] * (entrance is not None),
            *edits,
            *[{"kind": "same_as", "plan": same_as}] * (same_as is not None),
            *[{"kind": "retire"}] * retire,
        ]
        return edit(self.store, plan, requests, copies=copies)

    def floor(self, plan: str, storey: int | None = None) -> dict[str, Any]:
        """One storey of a plan's building, or of a building: its spaces, walls, plans and likely fixes.

        >>> [flat["name"] for flat in catalog.floor("demo/alder-court.geojson#1.01")["dwellings"]]
        ['1.01']
        """
        from rfpa_catalog.mending.floor import floor_of

        return floor_of(self.store, plan, storey)

    def floor_lines(self, plan: str, storey: int | None = None, *, view: int | None = None) -> dict[str, Any]:
        """The source drawing's own `lines` and `texts` under a `floor`, or in one of its spare `views`.

        >>> catalog.floor_lines("demo/alder-court.geojson#1.01")["texts"]
        []
        """
        from rfpa_catalog.mending.floor import lines_of

        return lines_of(self.store, plan, storey, view)

    def untraced(self, *, project: str | None = None) -> list[dict[str, str]]:
        """The `building_id`, `project` and `name` of each drawing that gave no dwelling, and awaits tracing.

        >>> catalog.untraced(project="demo")
        []
        """
        from rfpa_catalog.search.review import untraced

        return untraced(self.store, project)

    def count_other_norths(self, ids: Iterable[str], north: float) -> int:
        """How many of these plans have a north from their file that `set(ids, north=north)` would change.

        >>> catalog.count_other_norths(["demo/alder-court.geojson#1.01"], 90)
        1
        """
        return int(self.store.read("browsing/other_norths", ids=list(ids), north=north % 360)[0]["plans"])

    def remove(
        self,
        plans: str | Iterable[str] = (),
        *,
        project: str | None = None,
        find: str | None = None,
        force: bool = False,
    ) -> int:
        """Delete plans for good, with their history, and return how many. A project's retired plans go too.

        Unless forced, it refuses if anyone has corrected one of them or added to it. A drawing that is kept
        with no plan is named by its `building_id` or its file's id, and counts as one.

        >>> catalog.remove(project="demo", find="studio")
        7
        """
        from rfpa_catalog.history.removal import remove

        return remove(self.store, self._to_remove(plans, project, find), force=force)

    def losses(
        self, plans: str | Iterable[str] = (), *, project: str | None = None, find: str | None = None
    ) -> Found:
        """What `remove` would destroy: each plan with its `additions`, earlier `revisions` and `originals`.

        >>> _ = catalog.set("demo/alder-court.geojson#1.01", north=25)
        >>> [(row["revisions"], row["additions"]) for row in catalog.losses("demo/alder-court.geojson#1.01")]
        [(1, ['a corrected north'])]
        """
        from rfpa_catalog.history.removal import losses

        return losses(self.store, self._to_remove(plans, project, find))

    def _to_change(self, plans: str | Iterable[str], project: str | None, find: str | None) -> list[str]:
        if find and self.read_phrase(find).order:  # "the smallest 2 bed" would be every 2 bed
            raise UsageError(
                "That phrase sorts the plans, and chooses them all. Name the ones that you mean."
            )
        return self.select(plans, project=project, find=find)

    def _to_remove(self, plans: str | Iterable[str], project: str | None, find: str | None) -> dict[str, str]:
        from rfpa_catalog.history.building_removal import without_plans
        from rfpa_catalog.history.retired import elements_named, retired_elements

        if (ids := _listed(plans)) and project is None and find is None:
            live = self.store.current_ids(ids)
            drawings = {name: without_plans(self.store, name=name) for name in ids if name not in live}
            found = elements_named(self.store, [name for name in ids if not drawings.get(name)])
            return found | {element: name for each in drawings.values() for element, name in each.items()}
        retired = {}
        if project is not None and find is None and not ids:
            retired = retired_elements(self.store, project) | without_plans(self.store, project=project)
        if retired and project not in self.projects():
            return retired
        return elements_named(self.store, self._to_change(ids, project, find)) | retired

    def log(
        self,
        *,
        project: str | None = None,
        plan: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        by_project: bool = False,
    ) -> Found:
        """The changes, newest first. `by_project` gives a row for each project of each change.

        >>> _ = catalog.set(find="studio", fields={"status": "built"})
        >>> [(row["change"], row["summary"]) for row in catalog.log(limit=1)]
        [(2, 'Corrected 7 plans: status = built')]
        """
        from rfpa_catalog.history.log import entries

        if any(row["format"] < FORMAT for row in self.store.read("store/catalog")):
            self.import_log(access_file(self.store.connection.folder))
        numbers: list[int] | None = None
        ids: list[str] = []
        if plan is not None:
            from rfpa_catalog.history.timeline import changes_to  # loads shapely

            numbers, ids = changes_to(self.store, plan)
        page: dict[str, Any] = {"limit": limit, "offset": offset, "by_project": by_project}
        return entries(self.store, project=project, numbers=numbers, plan_ids=ids, **page)

    def import_log(self, access_file: Path | None) -> None:
        """Move the log that release 0.2 kept in a web server's token file into the catalog, if it is there.

        >>> catalog.import_log(Path("no-such-file.sqlite"))
        """
        self.store.import_log(access_file)

    def undo(self, change: int | str) -> dict[str, Any]:
        """Take a change back, and return the new change's row of the log.

        Raises `RefusedError`, naming them, where later changes rest on it.

        >>> _ = catalog.set(find="studio", north=25)
        >>> catalog.undo(catalog.log()[0]["change"])["summary"]
        'Undid change 2: 7 plans revised'
        """
        from rfpa_catalog.history.log import entries
        from rfpa_catalog.history.undo import undo

        return entries(self.store, numbers=[undo(self.store, change)])[0]

    def history(self, plan: str) -> Found:
        """The revisions of a plan, or of a file by its id or path, oldest first, each with its `differences`.

        >>> _ = catalog.set("demo/alder-court.geojson#1.01", rooms={"Hall": "storage"})
        >>> [row["differences"] for row in catalog.history("demo/alder-court.geojson#1.01")]
        [[], ['Hall corrected to storage']]
        """
        from rfpa_catalog.history.revisions import History

        return History.of(self.store, plan).rows()

    def differences(self, plan: str, since: int | str | None = None, until: int | str | None = None) -> Found:
        """What changed in a plan or a file between two revisions, or dates: a row for each plan that differs.

        >>> _ = catalog.set("demo/alder-court.geojson#1.01", fields={"stage": "tender"})
        >>> catalog.differences("demo/alder-court.geojson", 1, 2)
        [{'plan_id': 'demo/alder-court.geojson#1.01', 'differences': ['stage set to tender']}]
        """
        from rfpa_catalog.history.revisions import History

        return History.of(self.store, plan).differences(since, until)

    def draw_history(self, plan: str, since: int | str | None = None, until: int | str | None = None) -> str:
        """An SVG of revision `until` of a plan or a file, over revision `since`, which is the one before it.

        With neither, it is the last revision that changed the drawing.

        >>> "revision 1" in catalog.draw_history("demo/alder-court.geojson#1.01")
        True
        """
        from rfpa_catalog.history.revisions import History

        return History.of(self.store, plan).drawing(since, until)

    def retired(self, *, project: str | None = None, limit: int | None = None, offset: int = 0) -> Found:
        """The plans that are retired, the latest first, each with a `retired_id` and its `additions`.

        >>> _ = catalog.undo(1)
        >>> catalog.retired(limit=5).total
        64
        """
        from rfpa_catalog.history.retired import retired

        return retired(self.store, project, limit, offset)

    def bring_back(self, plan: str) -> str:
        """Bring a retired plan back, by its `retired_id` or the id that it had. Returns its id.

        >>> _ = catalog.undo(1)
        >>> catalog.bring_back("demo/alder-court.geojson#1.01") in catalog
        True
        """
        from rfpa_catalog.history.retired import bring_back

        return bring_back(self.store, plan)

    def files(self, project: str | None = None) -> list[str]:
        """The ids of the catalog's files, or of one project's.

        >>> catalog.files()[0]
        'demo/alder-court.geojson'
        """
        from rfpa_catalog.history.log import known_scope

        projects = known_scope(self.store, project)
        return list(self.store.read("history/files", projects=projects)[0]["ids"])


def _listed(ids: str | Iterable[str]) -> list[str]:
    return [ids] if isinstance(ids, str) else list(ids)
