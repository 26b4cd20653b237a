"""Write the list of jars, with their hashes, that make up a version of Neo4j. Needs Maven.

python scripts/lock_neo4j.py 5.26.30 rfpa_catalog/server/neo4j-5.26.30.lock
"""

import argparse
import hashlib
import re
import subprocess
import tempfile
from pathlib import Path

POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>rfpa</groupId><artifactId>lock</artifactId><version>1</version>
  <dependencies><dependency>
    <groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{version}</version>
  </dependency></dependencies>
</project>"""

# group:artifact:jar[:classifier]:version:scope:file, and then perhaps the name of its Java module
LISTED_JAR = re.compile(
    r"^\s*(?P<group>[^:\s]+):(?P<artifact>[^:]+):jar:(?:[^:]+:)?(?P<version>[^:]+):(?:compile|runtime):"
    r"(?P<file>.+?\.jar)",
    re.MULTILINE,
)


def lock_lines(version: str) -> list[str]:
    """A line for each jar that the server needs to run: its path in a Maven repository and its SHA-256."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM.format(version=version), encoding="utf-8")
        options = ["-DincludeScope=runtime", "-DoutputAbsoluteArtifactFilename=true", "-DoutputFile=jars.txt"]
        subprocess.run(["mvn", "-B", "-q", "-C", "dependency:list", *options], cwd=folder, check=True)
        listing = Path(folder, "jars.txt").read_text(encoding="utf-8")
    lines = []
    for jar in LISTED_JAR.finditer(listing):
        file = Path(jar["file"])
        path = "/".join([*jar["group"].split("."), jar["artifact"], jar["version"], file.name])
        lines.append(f"{path} {hashlib.sha256(file.read_bytes()).hexdigest()}\n")
    return sorted(lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version")
    parser.add_argument("lock", type=Path)
    arguments = parser.parse_args()
    arguments.lock.write_text("".join(lock_lines(arguments.version)), encoding="utf-8", newline="\n")
