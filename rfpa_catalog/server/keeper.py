"""The small process beside a private database that stops it once no one uses it."""

import sys
import time

from rfpa_catalog.server.folder import USERNAME, CatalogFolder, Launch
from rfpa_catalog.server.lifecycle import locked, shut_down
from rfpa_catalog.server.processes import end, is_alive, listens, neo4j_process

_LOOKS = 30  # in one idle period


def watch(catalog: CatalogFolder, pid: int, idle_seconds: float) -> None:
    """Return when the server is gone, having stopped it if it was idle or its folder was deleted."""
    process = neo4j_process(pid, catalog.path)
    last_used = last_look = time.monotonic()
    last_connection = -1
    while process and is_alive(process):
        time.sleep(min(1, idle_seconds / _LOOKS))
        now = time.monotonic()
        launch = catalog.launch()
        if not catalog.launch_file.exists() or (launch and launch.pid != pid):
            end(process)  # no command could find it any more
        elif launch and not launch.keep and now - last_look >= idle_seconds / _LOOKS:
            # Neo4j numbers its connections, so a gap shows a client that came and went between two looks.
            connections = _connections(catalog, launch) if listens(process, launch.port) else []
            if connections != [last_connection + 1]:
                last_used = now
            last_look, last_connection = now, max(connections, default=last_connection)
            if now - last_used >= idle_seconds:
                with locked(catalog):
                    if catalog.launch() == launch:
                        shut_down(catalog)


def _connections(catalog: CatalogFolder, launch: Launch) -> list[int]:
    """The numbers of the open Bolt connections, with the one that asks. Empty if it does not answer."""
    import neo4j

    try:
        with (
            neo4j.GraphDatabase.driver(launch.uri, auth=(USERNAME, catalog.password())) as driver,
            driver.session(database="system") as session,
        ):
            names = session.run("CALL dbms.listConnections()").value("connectionId")
    except (neo4j.exceptions.Neo4jError, neo4j.exceptions.DriverError):
        return []
    return [int(name.removeprefix("bolt-")) for name in names]


if __name__ == "__main__":
    # The driver imports these if it can, which would treble the memory that this process holds.
    sys.modules.update(dict.fromkeys(["numpy", "pandas", "pyarrow"]))  # type: ignore[arg-type]
    watch(CatalogFolder(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3]))
