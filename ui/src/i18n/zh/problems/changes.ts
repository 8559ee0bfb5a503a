import type { ChangesError } from "../../../backend";
import type { Wording } from "./wording";

export const changes: Wording<ChangesError> = {
  undo_recording: () => "正在记录项目文件，以便之后撤销更改…",
  undo_home_folder: () => "在主目录及其上级目录中不会记录更改。请打开项目自己的文件夹。",
  undo_folder_too_large: ({ files, seconds }) =>
    `本轮的更改未被记录：文件夹中的文件超过 ${files} 个，或列出文件用时超过 ${seconds} 秒。请打开较小的文件夹，或把较大的部分加入 .gitignore。`,
  undo_folder_unreadable: ({ detail }) => `无法读取文件夹，本轮的更改未被记录：${detail}`,
  undo_interrupted: () => "Berth 在本轮进行中退出，因此列表中可能含有此后的修改。",
  undo_overlapped: () => "另一个对话同时在此文件夹中工作，因此列表中可能也含有它的更改。",
  undo_store_failed: ({ path, detail }) =>
    `无法使用 ${path} 中的更改记录：${detail}。请检查磁盘剩余空间，或删除该文件夹以重新开始。`,
  undo_no_folder: () => "只有打开文件夹后才会记录更改。",
  undo_gone: () => "这些更改已不再保留。",
  undo_while_running: () => "还有一轮对话正在更改此文件夹。请停止它或等它结束后再撤销。",
  undo_file_changed: ({ path }) => `${path} 在列表显示后又有变化，已保持原样。请重新查看后再撤销。`,
  undo_file_blocked: ({ path }) => `无法为 ${path} 的现有内容保留副本，已保持原样。请先把它移走，再撤销。`,
  undo_folder_not_empty: ({ path }) => `${path} 中还有不在撤销之列的文件，因此予以保留。`,
  undo_not_a_folder: ({ path, folder }) => `${folder} 现在是链接或文件，因此未能还原 ${path}。请先把它移走，再撤销。`,
  undo_file_failed: ({ path, detail }) => `无法还原 ${path}：${detail}`,
};
