//! A flag for each of the library's settings of a model and its training.

use clap::error::ErrorKind;
use clap::{Arg, ArgMatches, Command};
use spectral_gcn::nn::{Setting, Settings};

/// The settings that were given. The flags are made from the library's list, so that a new setting needs no code here.
#[derive(Default)]
pub struct SettingArgs(pub Settings);

/// The settings that get a flag here. `--charge` is among the flags that read the graph.
pub(super) fn settings_with_flags() -> Vec<Setting> {
    let mut settings = Settings::list();
    settings.retain(|setting| setting.name != "charge");
    settings
}

fn flag_of(setting: Setting) -> Arg {
    let flag = Arg::new(setting.name.clone()).long(setting.name).help(setting.help);
    let is_switch = setting.value.is_empty();
    if is_switch {
        // A recipe may turn a switch on, so `--switch=false` must be able to turn it off.
        flag.num_args(0..=1).require_equals(true).default_missing_value("true").value_name("BOOL")
    } else {
        flag.value_name(setting.value).allow_negative_numbers(true)
    }
}

impl clap::Args for SettingArgs {
    fn augment_args(command: Command) -> Command {
        let flags = settings_with_flags().into_iter().map(flag_of);
        command.next_help_heading("Model and training [default: the model's recipe]").args(flags)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for SettingArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut args = Self::default();
        args.update_from_arg_matches(matches)?;
        Ok(args)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for Setting { name, .. } in settings_with_flags() {
            if let Some(value) = matches.get_one::<String>(&name) {
                self.0.set(&name, value).map_err(|error| clap::Error::raw(ErrorKind::InvalidValue, error))?;
            }
        }
        Ok(())
    }
}
