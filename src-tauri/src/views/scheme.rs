//! Serves a view's window: Berth's page from one origin, and the view, which that page frames, from another.
//! The web view that asks decides which view is meant, and nothing in a request can name another.

use std::sync::Arc;

use berth_host::View;
use berth_protocol::{AppError, Problem, ViewRequest};
use serde_json::Value;
use tauri::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE, ORIGIN};
use tauri::http::{self, Method, Request, Response, StatusCode};
use tauri::{AppHandle, Manager, UriSchemeContext, UriSchemeResponder, Wry};
use url::Url;

use super::Views;
use crate::window;

pub const NAME: &str = "berth-view";
const PAGE_HOST: &str = "localhost";
const MAX_REQUEST_KIB: u32 = 16 << 10;
/// The view keeps its own origin, so that it has storage while it is open.
const SANDBOX: &str = "sandbox allow-scripts allow-same-origin allow-forms";

/// The page learns from its own address where the view is.
pub fn page(label: &str) -> Url {
    let address = format!("{}/view", origin(PAGE_HOST));
    Url::parse_with_params(&address, [("frame", origin(&view_host(label)) + "/")])
        .expect("the parts are our own")
}

pub fn is_of_window(url: &Url, label: &str) -> bool {
    [PAGE_HOST, &view_host(label)].iter().any(|host| url.as_str().starts_with(&format!("{}/", origin(host))))
}

fn view_host(label: &str) -> String {
    format!("{label}.localhost")
}

/// Windows has no schemes of an app's own, and uses made-up hosts instead.
fn origin(host: &str) -> String {
    if cfg!(windows) { format!("http://{NAME}.{host}") } else { format!("{NAME}://{host}") }
}

pub fn serve(context: UriSchemeContext<'_, Wry>, request: Request<Vec<u8>>, responder: UriSchemeResponder) {
    let (app, label) = (context.app_handle().clone(), context.webview_label().to_owned());
    tauri::async_runtime::spawn(async move {
        let view = app.state::<Views>().all().get(&label).map(|shown| shown.view.clone());
        let response = match view {
            Some(view) => respond(&app, &label, view, request).await,
            None => None,
        };
        responder.respond(response.and_then(Result::ok).unwrap_or_else(|| {
            let mut missing = Response::new(Vec::new());
            *missing.status_mut() = StatusCode::NOT_FOUND;
            missing
        }));
    });
}

async fn respond(
    app: &AppHandle,
    label: &str,
    view: Arc<View>,
    request: Request<Vec<u8>>,
) -> Option<http::Result<Response<Vec<u8>>>> {
    let (host, path) = (request.uri().host()?, request.uri().path());
    let response = Response::builder().header("Cache-Control", "no-store");
    if host == view_host(label) && path == "/" {
        let response = response
            .header(CONTENT_TYPE, "text/html; charset=utf-8")
            .header(CONTENT_SECURITY_POLICY, format!("{}; {SANDBOX}", view.policy.header()))
            .header("X-DNS-Prefetch-Control", "off");
        return Some(response.body(view.html.clone()));
    }
    // A site that the view frames is not held to the view's policy, and could post here.
    let is_foreign = request.headers().get(ORIGIN).is_some_and(|from| *from != *origin(PAGE_HOST));
    if host != PAGE_HOST || is_foreign {
        return None;
    }
    if request.method() == Method::POST {
        let body = serde_json::to_vec(&answer(app, &view, request.body()).await).ok()?;
        return Some(response.header(CONTENT_TYPE, "application/json").body(body));
    }
    let asset = app.asset_resolver().get(if path == "/view" { "index.html" } else { path }.to_owned())?;
    // `frame-src` also keeps the view from leaving for another address.
    let policy = format!(
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self'; \
         font-src 'self'; frame-src {}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
        origin(&view_host(label))
    );
    Some(
        response
            .header(CONTENT_TYPE, asset.mime_type)
            .header(CONTENT_SECURITY_POLICY, policy)
            .body(asset.bytes),
    )
}

async fn answer(app: &AppHandle, view: &View, body: &[u8]) -> Result<Value, Problem> {
    if body.len() > (MAX_REQUEST_KIB as usize) << 10 {
        return Err(AppError::ViewRequestTooLarge { limit_kib: MAX_REQUEST_KIB }.into());
    }
    let request = serde_json::from_slice(body)
        .map_err(|error| AppError::ViewRequestUnreadable { detail: error.to_string() })?;
    if matches!(request, ViewRequest::ShowQuestion) {
        window::come_forward(app);
        window::tell_page(app, "show-chat", ());
    }
    view.request(request).await
}
