//! No input makes a macro panic or write broken code. The fuzzer calls this too.

use proc_macro2::TokenStream;
use quote::quote;

/// Expands `text` as an item, as the keys of one, and as the input of `assert_layout!`.
pub fn expand_every_way(text: &str) {
    // A path in the input must not make us read whatever file it names, and a test has a small stack.
    if text.contains("pins") || text.len() > 2000 {
        return;
    }
    let Ok(tokens) = text.parse::<TokenStream>() else { return };
    let item = quote!(
        #[repr(C)]
        #[layout(#tokens)]
        struct Packet {
            tag: u8,
            #[layout(#tokens)]
            stamp: [u64; 2],
        }
    );
    let type_keys = quote!(
        #[repr(C)]
        #[layout(#tokens)]
        struct Packet(u8, Alias);
    );
    for output in [
        crate::derive::expand(tokens.clone()),
        crate::derive::expand(item),
        crate::derive::expand(type_keys),
        crate::input::expand(tokens, crate::assert::expand),
    ] {
        assert!(output.to_string().parse::<TokenStream>().is_ok_and(|again| !again.is_empty()), "{text}");
    }
}

#[test]
fn seeded_mutations_of_valid_input() {
    const SEEDS: [&str; 4] = [
        r#"target = "*-linux-*" , except = "m68k-*" , exact , no_padding , same_as = [ u8 ; 4 ] , aliases ( Alias = [ Alias ; size_of :: < Alias > ( ) ] )"#,
        r#"expect ( target = "e-p:32:32" , size = 8 , align = 4 , offsets ( 0 = 0 , r#tag = 1 ) ) , crate = a :: b , c_name = "é""#,
        "# [ repr ( C , u8 ) ] enum E < 'a , T , const N : usize > { A ( & 'a T , [ T ; N ] ) , B { b : [ u8 ; if A { 1 } else { usize :: BITS } ] } = 3 }",
        "Ring < [ c_long ; 2 * align_of :: < u64 > ( ) ] , { size_of :: < u8 > ( ) } > , as = Option < fn ( ) > , opaque",
    ];
    let mut rng = fastrand::Rng::with_seed(7);
    let words: Vec<&str> = SEEDS.iter().flat_map(|seed| seed.split(' ')).collect();
    for round in 0..3000 {
        let mut input: Vec<&str> = SEEDS[round % SEEDS.len()].split(' ').collect();
        for _ in 0..rng.usize(..3) {
            let at = rng.usize(..input.len());
            input[at] = if rng.bool() { "" } else { words[rng.usize(..words.len())] };
        }
        expand_every_way(&input.join(" "));
    }
}
