// The editor's shortcuts. Those that point at the drawing are in pointing.js.
import { me } from "../api.js";
import { toolsFor } from "./bars.js";
import { commandsFor, typeKey } from "./commands.js";

/** They work while the focus is in the editor or on nothing in particular, and never while one types. */
export function listenForKeys(editor, signal) {
  function onKey(event) {
    const { target } = event;
    const isOurs =
      editor.element.contains(target) || (target.matches("body, main") && editor.element.isConnected);
    const run =
      isOurs && !target.matches("input, select, textarea") && !event.altKey && shortcut(editor, event);
    if (!run) return;
    event.preventDefault();
    if (!event.repeat) run();
  }
  addEventListener("keydown", onKey, { signal });
}

function shortcut(editor, { key, ctrlKey, metaKey, shiftKey }) {
  key = key.length === 1 ? key.toUpperCase() : key.replace("Backspace", "Delete");
  if (ctrlKey || metaKey) return { Z: shiftKey ? editor.redo : editor.undo, Y: editor.redo }[key];
  const { storey, storeys } = editor.floor;
  const toStorey = (step) => () => editor.showStorey(storeys[storeys.indexOf(storey) + step] ?? storey);
  const viewing = {
    "+": () => editor.zoomBy(1),
    "=": () => editor.zoomBy(1),
    "-": () => editor.zoomBy(-1),
    "[": toStorey(-1),
    "]": toStorey(1),
    Z: () => editor.showAll(),
    Escape: () => (editor.tool.name === "pick" ? editor.pick([]) : editor.use("pick")),
  };
  if (viewing[key] || !editor.mayEdit) return viewing[key];
  if (key === "Delete" && editor.tool.back) return () => editor.stepBack();
  const newType = editor.tool.addsRooms && me.room_types.find((_, index) => typeKey(index) === key);
  if (newType) return () => editor.addAs(newType);
  if (key === "A" && !editor.isBusy)
    return editor.flatToAccept() && (() => editor.accept([editor.flatToAccept()]));
  const tool = toolsFor(editor).find((each) => each.key === key);
  if (tool) return () => editor.use(tool.name);
  if (editor.isBusy) return null; // what is picked is about to change
  return Object.values(commandsFor(editor))
    .flat()
    .find((command) => command.key === key)?.run;
}
