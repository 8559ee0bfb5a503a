import type { EditingError } from "../../../backend";
import type { Wording } from "./wording";

export const editing: Wording<EditingError> = {
  edit_name_taken: ({ name, file }) => `${file} 中已有名为 ${name} 的服务器。请编辑它，或换一个名称。`,
  edit_name_invalid: ({ name }) => `“${name}”不能用作服务器名称。请去掉“..”、开头的斜杠、反斜杠和 shell 特殊字符。`,
  edit_address_invalid: ({ name }) => `${name} 的地址不是网址。请写成 https://example.com/mcp 的形式。`,
  edit_needs_project: () => "当前没有打开项目。请打开一个文件夹，或为所有项目添加该服务器。",
  edit_outdated: ({ file }) => `${file} 在此期间已被修改，因此没有保存。请重新查看后再试。`,
  edit_leaves_project: ({ file }) => `${file} 是指向项目之外的链接，Berth 没有写入。请自行编辑。`,
  edit_unsafe: ({ file }) => `Berth 无法在不影响其他服务器的情况下修改 ${file}。请自行编辑。`,
  edit_mask_left: ({ name }) => `${name} 的值含有 ********，它只是被隐藏机密的占位符。请输入真实的值。`,
  tool_switched_off: () => "你已关闭此工具。",
  paste_has_no_server: () => "这段文本中没有找到服务器。请粘贴服务器的 JSON、命令行或地址。",
  paste_too_large: ({ limit_kib }) => `文本超过 ${limit_kib} KiB。请只粘贴定义服务器的部分。`,
  paste_syntax: ({ line, column, detail }) => `无法读取文本的第 ${line} 行第 ${column} 列：${detail}`,
  paste_open_quote: () => "命令中有未闭合的引号。",
  paste_needs_shell: () => "服务器不经 shell 启动。请只粘贴一条命令，不要包含管道、重定向、&& 或 $(…)。",
  paste_bad_option: ({ option }) => `无法识别选项 ${option}，或它的值缺失、格式有误。请更正或删除。`,
  import_outdated: () => "某个服务器在其他应用中已有改动，因此没有导入。请重新打开列表。",
  editor_file_unknown: ({ file }) => `${file} 不是此项目的配置文件。`,
  editor_not_started: ({ file }) => `无法启动编辑器。请把 VISUAL 设为一个编辑器，或自行打开 ${file}。`,
};
