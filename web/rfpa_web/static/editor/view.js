// The page of one floor, which is the editor alone.
import { address, updateAddress } from "../address.js";
import { h, link, masthead } from "../dom.js";
import { floorEditor } from "./editor.js";

export async function floor({ id, storey }, signal) {
  const editor = await floorEditor({ id, storey, signal });
  const { file, project, whole } = editor.floor;
  // The address follows the storey. It names the building, since an edit may retire the plan that was opened.
  editor.onShow = (shown) => signal.aborted || updateAddress({ id: shown.id, storey: shown.storey });
  const name = file.split("/").at(-1);
  const about = [
    link(address("search", { project }), project),
    !whole && " · this plan was stored without its building",
  ];
  return [name, masthead(name, about), h("div", {}, editor.element)];
}
