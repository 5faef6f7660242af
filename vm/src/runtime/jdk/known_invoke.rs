//! The members of the class library that method handles and `invokedynamic` use.

use smallvec::SmallVec;

use super::known::known;
use super::{KnownClass, KnownField, KnownMethod, Reference};
use crate::heap::{Handle, Value};
use crate::layout::code::Kind;
use crate::runtime::class::Class;
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result};

pub(crate) const METHOD_HANDLE: &str = "java/lang/invoke/MethodHandle";
pub(crate) const METHOD_HANDLE_NATIVES: &str = "java/lang/invoke/MethodHandleNatives";
pub(crate) const VAR_HANDLE: &str = "java/lang/invoke/VarHandle";

known! {
    CALL_SITE_TARGET: Reference = "java/lang/invoke/CallSite" "target";
    /// The address of the counter of its changes, or 0.
    CALL_SITE_WATCH: Reference = "java/lang/invoke/CallSite" "<watch>";
    FORM_ENTRY: Reference = "java/lang/invoke/LambdaForm" "vmentry";
    HANDLE_FORM: Reference = "java/lang/invoke/MethodHandle" "form";
    MEMBER_CLASS: Reference = "java/lang/invoke/MemberName" "clazz";
    MEMBER_FLAGS: u32 = "java/lang/invoke/MemberName" "flags";
    /// For a field, its position among those of its class.
    MEMBER_INDEX: u32 = "java/lang/invoke/MemberName" "<index>";
    MEMBER_NAME: Reference = "java/lang/invoke/MemberName" "name";
    /// The address of a resolved method, or 0.
    MEMBER_TARGET: u32 = "java/lang/invoke/MemberName" "<target>";
    MEMBER_TYPE: Reference = "java/lang/invoke/MemberName" "type";
    TYPE_PARAMETERS: Reference = "java/lang/invoke/MethodType" "ptypes";
    TYPE_RESULT: Reference = "java/lang/invoke/MethodType" "rtype";
}

known! {
    FIND_METHOD_TYPE = "java/lang/invoke/MethodHandleNatives" "findMethodHandleType"
        "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;";
    LINK_HANDLE_CONSTANT = "java/lang/invoke/MethodHandleNatives" "linkMethodHandleConstant"
        "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)Ljava/lang/invoke/MethodHandle;";
    LINK_METHOD = "java/lang/invoke/MethodHandleNatives" "linkMethod"
        "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;";
}

/// A method of `MethodHandleNatives` that runs the bootstrap method of a pool entry.
pub(crate) struct Bootstrapper(&'static str);

pub(crate) static LINK_CALL_SITE: Bootstrapper = Bootstrapper("linkCallSite");
pub(crate) static LINK_DYNAMIC_CONSTANT: Bootstrapper = Bootstrapper("linkDynamicConstant");

impl Bootstrapper {
    /// Only some updates of the JDK take the entry's index, between the caller and the other arguments.
    pub(crate) fn call<'s>(
        &self,
        thread: &mut Thread<'s>,
        caller: &Class,
        index: u16,
        others: &[Value],
    ) -> Result<Option<Handle<'s>>> {
        static NATIVES: KnownClass = KnownClass::new(METHOD_HANDLE_NATIVES);
        let natives = NATIVES.load(thread)?;
        let Some(method) = natives.methods().iter().find(|method| method.name() == self.0) else {
            return Err(thread.throw(Error::NoSuchMethod, format_args!("{natives}.{}", self.0)));
        };
        natives.initialise(thread)?;
        let index = method.parameters().contains(&Kind::Int).then(|| Value::from(index));
        let args: SmallVec<[Value; 8]> =
            [caller.mirror().into()].into_iter().chain(index).chain(others.iter().copied()).collect();
        thread.call(method, &args).map(Value::reference)
    }
}
