//! Both directions of the ABI: each module wraps a Rust trait as C functions, and C functions as that trait.
//!
//! Every `unsafe` here rests on the contract in [`abi`]: pointers are valid for the length of the call that lends
//! them, and a payload is what its own functions were paired with. What can be checked, such as indices, types and
//! UTF-8, is checked.

mod call;
mod data;
mod domain;
mod generator;
mod host;
mod kernel;
mod library;
mod sampler;
mod setup;
mod terms;

use std::ffi::c_void;
use std::sync::Arc;

use noisyn_core::{Error, Result, Setup, bail};

use self::call::{Arena, Owned, answer, ask, give, read_text, state};
use self::terms::Operators;
use crate::{Component, Maker, Plugin, Role, abi};

/// Gives a plugin to the host.
///
/// # Safety
/// `reply` must be valid.
pub unsafe fn export(reply: *const abi::Reply, plugin: impl FnOnce() -> Plugin) {
    answer(reply, || {
        let (plugin, arena) = (plugin(), Arena::default());
        let components = arena.array(plugin.components.into_iter().map(|component| lend_component(component, &arena)));
        give(reply, &abi::Plugin { abi_version: abi::NOISYN_ABI_VERSION, name: arena.text(&plugin.name), components })
    });
}

fn lend_component(Component { name, summary, role }: Component, arena: &Arena) -> abi::Component {
    unsafe extern "C" fn create(payload: *const c_void, raw: *const abi::Setup, reply: *const abi::Reply) {
        answer(reply, || {
            let (setup, operators) = setup::read(state(raw.cast()))?;
            let arena = Arena::default();
            match state::<Role>(payload) {
                Role::Generator(make) => {
                    let ty = setup.grammar.output();
                    give(reply, &generator::lend(make(setup)?, operators, ty, &arena))
                }
                Role::Sampler(make) => give(reply, &sampler::lend(make(setup)?, operators, &arena)),
                Role::Domain(make) => give(reply, &domain::lend(make(setup)?, operators, &arena)),
                Role::Library(_) => bail!("a library creates nothing"),
            }
        });
    }
    let (name, summary) = (arena.text(&name), arena.text(&summary));
    let kind = match role {
        Role::Library(library) => return library::lend(library, name, summary, arena),
        Role::Generator(_) => abi::NOISYN_GENERATOR,
        Role::Sampler(_) => abi::NOISYN_SAMPLER,
        Role::Domain(_) => abi::NOISYN_DOMAIN,
    };
    abi::Component {
        kind,
        name,
        summary,
        handle: arena.handle(role),
        create: Some(create),
        resolve: None,
        catalogue: None,
        helpers: None,
    }
}

/// Takes the plugin that an entry point gives.
pub fn import(entry: abi::EntryPoint) -> Result<Plugin> {
    // SAFETY: see the module.
    let plugin = ask(|reply| unsafe { entry(reply) }, |version: &u32| read_plugin(std::ptr::from_ref(version).cast()));
    plugin?.ok_or_else(|| Error::new("its entry point gave no plugin"))
}

/// Reads the version first, since the rest of another version's plugin may have any layout.
pub fn read_plugin(raw: *const abi::Plugin) -> Result<Plugin> {
    let (version, own) = (*state::<u32>(raw.cast()), abi::NOISYN_ABI_VERSION);
    if version != own {
        bail!("it is built for version {version} of the plugin ABI, and this is version {own}; rebuild it");
    }
    let raw: &abi::Plugin = state(raw.cast());
    let components = raw.components.read().iter().map(read_component).collect::<Result<_>>()?;
    Ok(Plugin { name: read_text(raw.name), components })
}

fn read_component(raw: &abi::Component) -> Result<Component> {
    let role = match raw.kind {
        abi::NOISYN_LIBRARY => Role::Library(library::read(raw)?),
        abi::NOISYN_GENERATOR => Role::Generator(maker(raw, generator::read)?),
        abi::NOISYN_SAMPLER => Role::Sampler(maker(raw, sampler::read)?),
        abi::NOISYN_DOMAIN => Role::Domain(maker(raw, domain::read)?),
        kind => bail!("a component is of the unknown kind {kind}"),
    };
    Ok(Component { name: read_text(raw.name), summary: read_text(raw.summary), role })
}

fn maker<R: 'static, T: ?Sized + 'static>(
    raw: &abi::Component,
    read: fn(&R, Operators, &str) -> Result<Box<T>>,
) -> Result<Maker<T>> {
    let (name, owned) = (read_text(raw.name), Owned::new(raw.handle));
    let Some(create) = raw.create else { bail!("`{name}` has no `create` function") };
    Ok(Arc::new(move |setup: Setup| {
        let (arena, operators) = (Arena::default(), Operators::of(&setup.grammar));
        let raw = setup::lend(&setup, &operators, &arena)?;
        // SAFETY: see the module.
        let made =
            ask(|reply| unsafe { create(owned.payload(), &raw, reply) }, |raw| read(raw, operators.clone(), &name));
        made?.ok_or_else(|| Error::new("its `create` function gave nothing"))
    }))
}
