import type { Dictionary } from "../index.svelte";

export const pins: Dictionary["pins"] = {
  title: "锁定与沙箱",
  keepVersion: "锁定现在获取的版本",
  sandbox: "在沙箱中运行",
  editing: "我正在编写此服务器",
  editingOn: "它的脚本和工具有改动时不再询问。",
  scripts: (names) => `${names.join("、")} 有改动时会再次询问，但不包括它导入的文件。`,
  sandboxed: (network) => `它可以写入此项目，看不到你主目录中的其他内容，${network ? "可以联网" : "不能联网"}。`,
  alsoReads: "还可读取",
  alsoWrites: "还可写入",
  kept: (version) => `锁定在 ${version}`,
  update: "更新",
  updating: "正在更新…",
  newest: "已是最新版本。",
  kinds: { new: "新增", changed: "有改动", removed: "已删除" },
  unshown: "文件过大或不是文本，无法显示。",
  review: "查看改动",
  reviewTitle: (server, count) => `${server} 改动了 ${count} 个工具`,
  reviewLead: "模型会阅读这些文字并照此行事。请只接受你预期中的改动。",
  nothingToReview: "没有需要查看的改动。",
  accept: "接受改动",
};
