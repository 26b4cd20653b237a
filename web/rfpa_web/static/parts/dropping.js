// The files of a drop, with those in its folders.

/** A [name, file] for each, where a name keeps its folders. Call it within the event, or the drop is gone. */
export async function dropped(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? within(entry) : [[file.name, file]];
  });
  return (await Promise.all(found)).flat();
}

async function within(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise(entry.file.bind(entry))]];
  const [reader, files] = [entry.createReader(), []];
  // A reader gives a folder's entries a batch at a time, and then an empty batch.
  for (let batch; (batch = await new Promise(reader.readEntries.bind(reader))).length;) {
    files.push(...(await Promise.all(batch.map(within))).flat());
  }
  return files;
}
