import type { SignInError } from "../../../backend";
import type { Wording } from "./wording";

export const signIn: Wording<SignInError> = {
  sign_in_needed: () => "此服务器需要你登录。",
  sign_in_expired: () => "服务器不再接受你的登录。请重新登录。",
  sign_in_renewal_refused: ({ detail }) => `登录服务拒绝为你的登录续期（${detail}）。请重新登录。`,
  sign_in_scope_needed: ({ scopes }) => `服务器需要更多权限（${scopes}）。请重新登录并授权。`,
  sign_in_scope_refused: ({ scopes }) =>
    `登录时已申请服务器所需的权限（${scopes}），但服务器仍然拒绝。请确认你的账号可以获得该权限，然后退出并重新登录。`,
  sign_in_forbidden: ({ status }) => `服务器不允许此操作（HTTP ${status}）。请检查你的账号在该服务中的权限。`,
  sign_in_service_unreachable: ({ host, detail }) => `无法连接 ${host} 的登录服务（${detail}）。请稍后重试。`,
  sign_in_service_failing: ({ host, detail }) => `${host} 的登录服务出现故障（${detail}）。请稍后重试。`,
  sign_in_answer_unreadable: ({ host, detail }) =>
    `无法解析 ${host} 的登录服务的响应（${detail}）。请重试，或告知服务器的运营者。`,
  sign_in_request_refused: ({ host, detail }) =>
    `${host} 的登录服务拒绝了请求（${detail}）。请重试；如果服务器有 oauth 设置，也请检查。`,
  sign_in_unsupported: () => "此服务器不支持 OAuth 登录。如果它需要密钥，请写在 Authorization 请求头中。",
  sign_in_method_unavailable: () => "此服务器不提供这种登录方式。请使用它的常规登录。",
  sign_in_metadata_missing: ({ issuer }) =>
    `服务器指定 ${issuer} 为登录服务，但后者没有公布登录信息。请告知服务器的运营者。`,
  sign_in_resource_mismatch: ({ resource }) =>
    `服务器的登录信息属于另一个地址 ${resource}，Berth 已中止。请检查服务器的 url。`,
  sign_in_issuer_mismatch: ({ expected, received }) =>
    `响应本应来自 ${expected}，却标明来自 ${received}，Berth 已中止。请告知服务器的运营者。`,
  sign_in_issuer_missing: ({ expected }) => `响应没有表明它来自 ${expected}，Berth 已中止。请告知服务器的运营者。`,
  sign_in_pkce_missing: ({ host }) => `${host} 的登录服务不支持可防止登录被窃取的 PKCE（S256）。请让其运营者开启。`,
  sign_in_address_unsafe: ({ address }) =>
    `服务器给出的登录地址是 ${address}。Berth 只使用 https 或本机的 http，请告知服务器的运营者。`,
  sign_in_address_private: ({ host }) => `服务器把登录指向了它无权使用的内网地址 ${host}。请告知服务器的运营者。`,
  sign_in_client_needed: ({ redirect_url }) =>
    `此服务器需要你注册一个应用（回调地址为 ${redirect_url}）并提供其客户端 ID。请输入该 ID，或在服务器配置中设置 oauth.client_id。`,
  sign_in_listener_failed: ({ detail }) => `Berth 无法监听浏览器的回调（${detail}）。请检查防火墙后重试。`,
  sign_in_paste_unusable: () => "这不是登录结束时的地址。请从浏览器复制完整的地址。",
  sign_in_state_mismatch: () =>
    "浏览器的响应属于另一次登录（state 不一致），Berth 没有使用它。请关闭较早的登录标签页后重试。",
  sign_in_denied: () => "登录在浏览器中被拒绝。如需使用此服务器，请重新登录并允许访问。",
  sign_in_timed_out: () => "登录没有及时完成。请重新开始。",
  sign_in_cancelled: () => "登录已取消。",
  sign_in_github_cli_missing: () => "GitHub CLI 没有提供令牌。请运行 gh auth login 后重试。",
  sign_in_token_rejected: () => "服务器不接受此访问令牌。请确认它完整且未过期。",
  sign_in_keychain_closed: ({ detail }) => `钥匙串未能打开（${detail}）。请解锁后重试，你的登录仍会保留。`,
  sign_in_keychain_away: () =>
    "你的登录由钥匙串保护，但在这里无法访问钥匙串。请在桌面会话中使用，或退出后重新登录，改存到文件中。",
  sign_in_file_failed: ({ file, detail }) => `无法读写保存在 ${file} 的登录（${detail}）。请检查它的权限。`,
  sign_in_record_damaged: ({ file }) => `保存在 ${file} 的登录已无法读取。请重新登录以替换它。`,
  sign_in_record_too_new: ({ file }) => `保存在 ${file} 的登录由更新的程序写入。请升级 Berth，或退出登录。`,
  sign_in_busy: () => "另一个程序正在为此登录续期。请稍后重试。",
};
