import type { Dictionary } from "../index.svelte";

export const common: Dictionary["common"] = {
  cancel: "取消",
  dismiss: "关闭提示",
  save: "保存",
  remove: "移除",
  retry: "重试",
  copy: "复制",
  copied: "已复制",
  loading: "正在加载…",
  notNow: "暂不",
  optional: "选填",
  notAnObject: "参数必须是写在 { 和 } 之间的 JSON 对象。",
  notJson: (detail) => `这不是有效的 JSON，请检查引号、逗号和括号是否为半角。（${detail}）`,
  tokens: (count) => `${count} token`,
  tools: (count) => `${count} 个工具`,
  stores: { keychain: "系统钥匙串", file: "仅你可读的文件" },
};

export const shell: Dictionary["shell"] = {
  notStarted: "Berth 无法启动",
  sidebar: "侧边栏",
  switchProject: "切换项目",
  noProject: "未打开项目",
  noProjectHint: "打开文件夹",
  recent: "最近的项目",
  openFolder: "打开文件夹…",
  withoutProject: "不使用项目，直接对话",
  closeProject: "关闭项目",
  newChat: "新对话",
  conversations: "对话",
  noConversations: "你的对话会显示在这里。",
  today: "今天",
  yesterday: "昨天",
  running: "运行中",
  waiting: "等待你确认",
  settings: "设置",
};
