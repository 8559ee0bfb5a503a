//! The user's settings and model providers, kept in step with their files.

use std::sync::Arc;

use berth_config::{ConfigToml, ModelsConfig, Variables};
use berth_llm::{Model, Models};
use berth_platform::Environment;
use berth_protocol::{ApprovalMode, Event, Problem, ProviderDraft};

use crate::{Host, Result, blocking};

/// What was last read from `config.toml`, `.env` and `settings.toml`.
pub struct UserFiles {
    pub models: Models,
    made_from: (ModelsConfig, Environment),
    /// While `config.toml` does not parse no model is used, since it may name another address than the usual one.
    config_fault: Option<Problem>,
    pub problems: Vec<Problem>,
}

impl Host {
    /// Fails as a turn would, but before any server is waited for.
    pub async fn check_model(&self) -> Result {
        self.models_for_turn().await.map(drop)
    }

    pub(crate) async fn read_user_files(&self) -> Arc<UserFiles> {
        let environment = &self.surroundings().await.environment;
        let _reading = self.0.reading_user_files.lock().await;
        let home = &self.0.home;
        let (config, settings) = (ConfigToml::load(home), berth_config::load_settings(home));
        // The faults of `.env` and `config.toml` are shown with each project's.
        let variables = Variables::load(home, environment).0;
        let config_fault = config.as_ref().err().map(|fault| fault.problem.clone());
        let made_from = (config.map(|config| config.models).unwrap_or_default(), variables.environment());

        let state = &mut *self.0.state.lock();
        // Unchanged providers keep their connections and what they have learned.
        let models = match state.user_files.as_ref().filter(|files| files.made_from == made_from) {
            Some(files) => files.models.clone(),
            None => Models::load(&made_from.0, &variables, self.0.vault.clone(), &made_from.1),
        };
        let problems = settings.as_ref().err().map(|fault| fault.problem.clone()).into_iter().collect();
        let files = Arc::new(UserFiles { models, made_from, config_fault, problems });
        let problems_before = state.problems();
        state.user_files = Some(files.clone());

        if state.problems() != problems_before {
            state.emit(&Event::Problems { problems: state.problems() });
        }
        if let Some(settings) = settings.ok().filter(|settings| *settings != state.settings) {
            self.0.vault.store_new_secrets_in(settings.token_storage);
            state.settings = settings.clone();
            state.emit(&Event::Settings { settings });
        }
        if self.headless().is_none() {
            let mut models = files.models.view(None);
            models.problem = files.config_fault.clone().or(models.problem);
            if models != state.models_view {
                state.models_view = models.clone();
                state.emit(&Event::Models { models });
            }
        }
        files
    }

    pub(crate) async fn models(&self) -> Result<Models> {
        let known = self.0.state.lock().user_files.clone();
        let files = match known {
            Some(files) => files,
            None => self.read_user_files().await,
        };
        files.config_fault.clone().map_or_else(|| Ok(files.models.clone()), Err)
    }

    /// The conversation's model, and in Auto mode the one that judges calls.
    pub(crate) async fn models_for_turn(&self) -> Result<(Model, Option<Model>)> {
        let models = self.models().await?;
        let chosen = self.headless().and_then(|headless| headless.model.clone());
        let settings = self.0.state.lock().settings.clone();
        let judges = settings.approval_mode == ApprovalMode::Auto && self.headless().is_none();
        blocking(move || {
            let model = models.resolve(chosen.as_deref(), &settings)?;
            let classifier = judges.then(|| models.resolve(settings.classifier_model.as_deref(), &settings));
            Ok((model, classifier.transpose()?))
        })
        .await
    }

    pub(crate) async fn choose_model(&self, model: String) -> Result {
        self.edit_home(move |home| berth_config::set_default_model(home, model.trim())).await
    }

    pub(crate) async fn save_provider(&self, provider: ProviderDraft) -> Result {
        let models = self.models().await?;
        self.edit_home(move |home| models.save_provider(home, &provider)).await
    }

    pub(crate) async fn forget_key(&self, provider: String) -> Result {
        let models = self.models().await?;
        self.edit_home(move |_| models.forget_key(&provider)).await
    }

    pub(crate) async fn import_model(&self, base_url: String, accept: bool) -> Result {
        let (open, models) = (self.shown().await.open, self.models().await?);
        let import = move |inputs: &berth_config::Inputs| -> Result {
            if accept {
                models.save_provider(inputs.home, &berth_config::import_model(inputs, &base_url)?)?;
            }
            Ok(berth_config::dismiss_model_import(inputs)?)
        };
        self.with_inputs(&open, import).await?;
        self.reload_all().await;
        Ok(())
    }
}
