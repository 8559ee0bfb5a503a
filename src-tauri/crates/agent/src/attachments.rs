//! Makes files into attachments that a model accepts. All of this may block.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use berth_config::Secrets;
use berth_llm::Part;
use berth_protocol::{Attachment, AttachmentLabel, ComposeError};
use berth_toolbox::{fit_image, is_secret_file, resolve_path};

use crate::output::{decode, one_line};

pub const MAX_ATTACHMENTS: u32 = 20;
const MAX_TEXT_MIB: u32 = 1;
const MAX_IMAGE_MIB: u32 = 32;

type Result<T> = std::result::Result<T, ComposeError>;

/// A file that the user chose by hand, so it may be anywhere.
pub fn from_file(path: &Path, secrets: &Secrets) -> Result<Attachment> {
    read(path.file_name().unwrap_or_default().to_string_lossy().into_owned(), path, secrets)
}

pub fn from_project_file(folder: &Path, path: String, secrets: &Secrets) -> Result<Attachment> {
    let real = resolve_path(folder, &path);
    if !real.starts_with(folder) {
        return Err(ComposeError::AttachmentOutside { name: path });
    }
    read(path, &real, secrets)
}

/// The paths to offer for what the user has typed.
pub fn find_in_project(folder: &Path, query: &str) -> Result<Vec<String>> {
    berth_toolbox::find_files(folder, query).map_err(|error| unreadable(query, error))
}

pub fn from_base64(name: String, data: &str, secrets: &Secrets) -> Result<Attachment> {
    let bytes = decode(data).map_err(|error| unreadable(&name, error))?;
    from_bytes(name, &bytes, secrets)
}

/// The page may have made the attachment itself, so it is checked again on its way to the model.
pub(crate) fn to_part(attachment: Attachment, secrets: &Secrets) -> Result<(AttachmentLabel, Part)> {
    match attachment {
        Attachment::Text { name, text } => {
            check_text(&name, &text, secrets)?;
            let name = one_line(&secrets.mask(&name));
            let part =
                Part::text(format!("<attachment name={}>\n{text}\n</attachment>", serde_json::json!(name)));
            Ok((AttachmentLabel { name, is_image: false }, part))
        }
        Attachment::Image { name, data, .. } => {
            let (media_type, data) = fit(&name, &decode(&data).map_err(|error| unreadable(&name, error))?)?;
            let name = one_line(&secrets.mask(&name));
            Ok((AttachmentLabel { name, is_image: true }, Part::Image { media_type, data }))
        }
    }
}

fn read(name: String, path: &Path, secrets: &Secrets) -> Result<Attachment> {
    let real = fs::canonicalize(path).map_err(|error| unreadable(&name, error))?;
    if is_secret_file(&real) {
        return Err(ComposeError::AttachmentSecret { name });
    }
    // Looked at before it is opened, since opening a pipe waits for a writer.
    if !real.is_file() {
        return Err(ComposeError::AttachmentUnsupported { name });
    }
    let mut bytes = Vec::new();
    File::open(&real)
        .and_then(|file| file.take((u64::from(MAX_IMAGE_MIB) << 20) + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(&name, error))?;
    from_bytes(name, &bytes, secrets)
}

fn from_bytes(name: String, bytes: &[u8], secrets: &Secrets) -> Result<Attachment> {
    if is_secret_file(Path::new(&name)) {
        return Err(ComposeError::AttachmentSecret { name });
    }
    if berth_toolbox::is_image(bytes) {
        let (media_type, data) = fit(&name, bytes)?;
        return Ok(Attachment::Image { name, media_type, data });
    }
    let Some(text) = berth_toolbox::as_text(bytes) else {
        return Err(ComposeError::AttachmentUnsupported { name });
    };
    check_text(&name, &text, secrets)?;
    Ok(Attachment::Text { name, text })
}

fn fit(name: &str, bytes: &[u8]) -> Result<(String, String)> {
    check_size(name, bytes.len(), MAX_IMAGE_MIB)?;
    let (media_type, bytes) = fit_image(bytes).map_err(|error| unreadable(name, error))?;
    Ok((media_type.to_owned(), BASE64_STANDARD.encode(bytes)))
}

fn check_text(name: &str, text: &str, secrets: &Secrets) -> Result<()> {
    check_size(name, text.len(), MAX_TEXT_MIB)?;
    if !secrets.find(text).is_empty() {
        return Err(ComposeError::AttachmentSecret { name: secrets.mask(name).into_owned() });
    }
    Ok(())
}

fn check_size(name: &str, bytes: usize, limit_mib: u32) -> Result<()> {
    if bytes > (limit_mib as usize) << 20 {
        return Err(ComposeError::AttachmentTooLarge { name: name.to_owned(), limit_mib });
    }
    Ok(())
}

fn unreadable(name: &str, error: impl ToString) -> ComposeError {
    ComposeError::AttachmentUnreadable { name: name.to_owned(), detail: error.to_string() }
}
