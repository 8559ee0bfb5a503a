import type { PinError } from "../../../backend";
import type { Wording } from "./wording";

export const pins: Wording<PinError> = {
  pin_changed: ({ server, changed }) => `在你批准 ${server} 之后，${changed} 有改动。`,
  pin_not_stored: ({ detail }) => `无法读取或保存 Berth 为此服务器保留的记录。${detail}`,

  package_unresolved: ({ package: name, detail }) =>
    `无法查到 ${name} 的版本，因此未启动服务器。请检查网络和软件源后重试，或取消锁定版本。（${detail}）`,
  package_not_fetched: ({ package: name, detail }) =>
    `无法为不能联网的沙箱下载 ${name}。请检查网络和软件源后重试。（${detail}）`,
  package_not_kept: ({ server }) => `${server} 没有锁定的软件包版本，因此无需更新。`,

  tools_changed: ({ tools }) =>
    `以下工具有改动。在你查看改动之前，它们不算只读，你的允许规则对它们也不生效：${tools}。`,
  tools_noticed: ({ tools }) => `以下工具是新增的，或说明有改动：${tools}。`,

  sandbox_unsupported: () =>
    '此服务器要在沙箱中运行，而 Berth 只在 Linux 和 macOS 上提供沙箱，因此未启动。删除 "sandbox" 即可不用沙箱运行。',
  sandbox_missing: ({ package: name }) => `此服务器要在沙箱中运行，因此未启动。请安装用于创建沙箱的 ${name}。`,
  sandbox_failed: ({ detail }) =>
    `无法创建沙箱，因此未启动服务器。请检查它的工作目录；在 Linux 上还请确认 bubblewrap 有权创建用户命名空间。（${detail}）`,
  sandbox_holds_home: ({ folder }) =>
    `项目 ${folder} 包含你的主目录，而沙箱必须隐藏主目录，因此未启动服务器。请打开更下层的文件夹。`,
};
