import type { ConfigError } from "../../../backend";
import type { Wording } from "./wording";

export const config: Wording<ConfigError> = {
  home_unknown: () => "无法确定你的主目录。请把 DEEPAGENTS_HOME 设为存放 Berth 文件的文件夹。",
  home_not_absolute: ({ value }) => `DEEPAGENTS_HOME 的值是 ${value}。请使用绝对路径，或以 ~/ 开头的路径。`,
  project_not_a_folder: ({ path }) => `${path} 不是文件夹。请打开项目所在的文件夹。`,
  config_file_missing: ({ file }) => `${file} 不存在。请检查路径，或创建该文件。`,
  config_file_unreadable: ({ file, detail }) => `无法读取 ${file}：${detail}`,
  config_file_unwritable: ({ file, detail }) => `无法写入 ${file}：${detail}`,
  config_file_not_regular: ({ file }) => `${file} 不是普通文件，因此未读取。请换成普通文件。`,
  config_file_too_large: ({ file, limit_kib }) => `${file} 超过 ${limit_kib} KiB，因此未读取。请缩小它。`,
  config_file_encoding: ({ file, line }) => `${file}:${line} 不是 UTF-8 文本。请以 UTF-8 编码保存该文件。`,
  config_file_outside_project: ({ file }) => `${file} 指向项目之外，因此未读取。请在项目内放一份副本。`,
  config_not_watched: ({ folder, detail }) => `重新打开项目之前，Berth 无法察觉 ${folder} 中的改动：${detail}`,
  toml_invalid: ({ file, line, column, detail }) => `${file}:${line}:${column} 处的设置无效：${detail}`,
  toml_wrong_type: ({ file, key }) => `${file} 中 ${key} 的类型不对，因此文件未作改动。请更正或删除该键。`,
  toml_timeout_ignored: ({ file }) => `${file} 中的 [mcp].tool_timeout 已被忽略。请写成大于 0 的秒数。`,
  env_line_invalid: ({ file, line }) => `${file}:${line} 不是 NAME=value 的形式，或有未闭合的引号，已跳过。`,
  env_reference_kept: ({ file, line, variable }) =>
    `${file}:${line} 引用了 ${variable}，但前面的行没有设置它，因此按原文保留。如果这正是你的本意，请给值加上单引号。`,

  mcp_syntax: ({ file, line, column, detail }) =>
    `${file}:${line}:${column} 处的 MCP 配置无效：${detail}。请更正该处的 JSON。`,
  mcp_too_deep: ({ file, line, limit }) => `${file}:${line} 处的 MCP 配置无效：嵌套超过 ${limit} 层。请减少嵌套。`,
  mcp_too_many_servers: ({ file, limit }) => `${file} 的 MCP 配置无效：服务器超过 ${limit} 个。请删除一些。`,
  mcp_not_an_object: ({ file, line }) =>
    `${file}:${line} 处的 MCP 配置无效：应为按名称列出服务器的对象，例如 {"mcpServers": {"docs": {…}}}。`,
  mcp_unknown_key: ({ at, key }) => `${at} 处的键 "${key}" 不起作用。服务器应写在 "mcpServers" 之下。`,
  mcp_duplicate_key: ({ key, at }) => `"${key}" 在 ${at} 处重复出现，只有最后一个生效。请删除或重命名其中一个。`,

  entry_bad_name: ({ at, name }) =>
    `${at} 处的 MCP 配置无效："${name}" 不能用作服务器名称。请去掉 ".."、开头的斜杠、反斜杠、控制字符和 shell 特殊字符。`,
  entry_no_target: ({ at }) => `${at} 处的 MCP 配置无效：服务器必须是带有 "command" 或 "url" 的对象。`,
  entry_both_targets: ({ at }) => `${at} 处的 MCP 配置无效：服务器同时有 "command" 和 "url"。请删除其中一个。`,
  entry_unknown_type: ({ at, value }) =>
    `${at} 处的 MCP 配置无效：无法识别类型 "${value}"。请使用 "stdio"、"http" 或 "sse"。`,
  entry_type_mismatch: ({ at, value, field }) =>
    `${at} 处的 MCP 配置无效：类型 "${value}" 需要 "${field}"。请补上它，或删除类型。`,
  entry_wrong_value: ({ at, field, example }) =>
    `${at} 处的 MCP 配置无效："${field}" 的值类型不对。请写成 ${example} 这样的形式。`,
  entry_auth_on_stdio: ({ at }) =>
    `${at} 处的 MCP 配置无效："auth" 只适用于带 "url" 的服务器。请删除它，改用 "env" 传入密钥。`,
  entry_auth_with_header: ({ at }) =>
    `${at} 处的 MCP 配置无效：服务器同时有 "auth" 和 Authorization 请求头。请删除其中一个。`,
  entry_both_filters: ({ at }) =>
    `${at} 处的 MCP 配置无效：服务器同时有 "allowedTools" 和 "disabledTools"。请删除其中一个。`,
  entry_empty_filter: ({ at, field }) => `${at} 处的 MCP 配置无效："${field}" 为空。请至少写一个工具，或删除它。`,
  entry_bad_url: ({ at, url }) =>
    `${at} 处的 MCP 配置无效：${url} 不是网址。请写成 https://example.com/mcp 这样的形式。`,
  entry_bad_header: ({ at, header }) =>
    `${at} 处的 MCP 配置无效：无法发送请求头 "${header}"。请去掉名称中的空格和符号，以及值中的换行。`,
  entry_too_long: ({ at, limit_kib }) => `${at} 处的 MCP 配置无效：变量展开后超过 ${limit_kib} KiB。请缩短它们。`,
  entry_unused_key: ({ key }) => `键 "${key}" 对此服务器不起作用。请检查拼写，或删除它。`,
  entry_grant_ignored: ({ key }) => `键 "${key}" 不起作用：配置文件不能批准工具。请改在 Berth 中添加规则。`,
  entry_unknown_placeholder: ({ text }) => `${text} 不是 Berth 认识的变量，因此按原文传递。请使用 \${NAME} 的写法。`,
  env_file_variable_ignored: ({ file, variable }) =>
    `项目的 ${file} 中的 ${variable} 不起作用。请改在服务器的 "env" 中设置。`,
  missing_variable: ({ variable }) => `变量 ${variable} 未设置。请在环境变量或 .env 文件中设置。`,
  entry_needs_project: () => "此服务器使用了 ${workspaceFolder}。打开一个文件夹后才能启动。",
  entry_folder_missing: ({ folder }) => `工作目录 ${folder} 不存在。请创建它，或更正 "cwd"。`,
  entry_not_found: ({ server }) => `没有配置名为 ${server} 的服务器。`,

  filter_not_allowed: () => '此工具不在服务器的 "allowedTools" 中。',
  filter_disabled: ({ pattern }) => `此工具已被服务器 "disabledTools" 中的 "${pattern}" 停用。`,
  filter_unmatched: ({ field, pattern }) => `"${field}" 中的 "${pattern}" 与服务器的任何工具都不匹配。请检查拼写。`,

  trust_needed: ({ server }) =>
    `项目的服务器 ${server} 尚未批准。请在窗口中审查，或运行 berth mcp approve ${server}，或传入 --trust-project-mcp。`,
  trust_denied: ({ server, setting }) => `项目的服务器 ${server} 已被 ${setting} 拒绝。从那里移除后会再次询问。`,
  trust_policy_unreadable: ({ file }) => `${file} 可能拒绝了某些服务器，在能读取它之前，项目的服务器都不会启动。`,
  trust_old_setting: ({ setting }) => `${setting} 已不再批准任何内容。请删除它，改为按项目批准服务器。`,
  trust_row_invalid: ({ file }) => `${file} 中有一条批准缺少 project_root、name 或 fingerprint，已忽略。请删除它。`,
  trust_answer_stale: ({ name }) => `${name} 在你审查期间发生了改动，因此未获批准。请重新审查。`,
  trust_shadowed: ({ file }) => `${file} 中有同名的服务器。在它获得批准之前，将使用你自己的。`,

  caution_unpinned_package: ({ package: name }) => `${name} 没有指定确切版本，实际运行的代码随时可能改变。`,
  caution_path_outside: ({ path }) => `${path} 在项目之外。`,
  caution_inline_script: () => "它会运行直接写在配置中的脚本。请完整阅读。",
  caution_plain_http: () => "它使用未加密的 http，网络上的其他人可以读取和篡改通信内容。",
  caution_private_address: ({ host }) => `${host} 位于本机或内网。`,
  caution_hidden_characters: () => "其中含有不可见或会改变文字方向的字符，此处以编码显示。",
  caution_replaces_own: () => "在此项目中，它会取代你自己的同名服务器。",
  caution_values_changed: ({ variables }) => `自你批准以来，项目文件中的这些值有改动：${variables}。`,

  keychain_locked: ({ detail }) => `钥匙串已锁定。请解锁后重试。（${detail}）`,
  keychain_unreachable: () => "此密钥由钥匙串保护，但在这里无法访问钥匙串。请在桌面会话中使用，或重新输入。",
  vault_unreadable: () => "已保存的密钥无法打开：它已损坏，或解密它的密钥已不在钥匙串中。请重新输入。",
  model_import_stale: () => "项目的 .env 在你审查期间发生了改动，因此没有导入。请重新审查。",
};
