//! The demo's covers: hills under a sun, drawn in each one's colours.

use futures_util::stream;
use pictures::{Bytes, Format};

use crate::{
    domain::{Actor, Error, Result},
    features::{
        App,
        articles::{self, ArticleChanges},
        media,
    },
};

const SIZE: (u32, u32) = (1200, 630);
/// A cover's name, the colours of its sky and nearest hill, and its alt text in English and Portuguese.
type Scene = (&'static str, [[f32; 3]; 2], [&'static str; 2]);
const SCENES: [Scene; 5] = [
    ("morning", [[214., 236., 222.], [27., 101., 69.]], ["Green hills in the morning", "Colinas verdes de manhã"]),
    ("harvest", [[247., 222., 190.], [92., 52., 31.]], ["Brown hills at harvest", "Colinas castanhas na colheita"]),
    ("summer", [[255., 214., 160.], [190., 62., 48.]], ["Red hills in summer", "Colinas vermelhas no verão"]),
    ("rain", [[208., 228., 244.], [30., 74., 122.]], ["Blue hills after rain", "Colinas azuis depois da chuva"]),
    ("dusk", [[236., 206., 224.], [72., 42., 98.]], ["Purple hills at dusk", "Colinas roxas ao entardecer"]),
];

pub async fn give(app: &App, actor: Actor, article_ids: &[String]) -> Result<()> {
    for (number, (article_id, (name, colours, alts))) in article_ids.iter().zip(SCENES).enumerate() {
        let drawn = app.compute(move || pictures::encode(draw(number as f32, colours), SIZE, Format::Webp)).await?;
        let bytes = drawn.map(Bytes::from).map_err(|fault| Error::internal(format!("{fault:?}")));
        let id = media::upload(app, actor, name, 0, stream::iter([bytes])).await?.id.to_string();
        for (locale, alt) in ["en", "pt"].into_iter().zip(alts) {
            media::describe(app, actor, &id, locale, Some(alt)).await?;
        }
        articles::update(app, actor, article_id, ArticleChanges { cover_id: Some(Some(id)), ..Default::default() })
            .await?;
    }
    Ok(())
}

fn draw(seed: f32, [sky, land]: [[f32; 3]; 2]) -> Vec<u8> {
    let (width, height) = (SIZE.0 as usize, SIZE.1 as usize);
    let shade = |part: f32| [0, 1, 2].map(|at| (sky[at] + (land[at] - sky[at]) * part) as u8);
    let mut pixels = vec![255; 4 * width * height];
    for x in 0..width {
        let mut paint = |from: f32, to: f32, colour: [u8; 3]| {
            for y in from as usize..(to as usize).min(height) {
                pixels[4 * (y * width + x)..][..3].copy_from_slice(&colour);
            }
        };
        let ridge = |hill: f32| {
            let phase = x as f32 / (260. - 30. * hill) + 2.1 * hill + 1.7 * seed;
            200. + 85. * hill + 38. * phase.sin() + 14. * (2.3 * phase + hill).sin()
        };
        paint(0., ridge(1.) + 1., shade(0.));
        let sun = (80_f32.powi(2) - (x as f32 - 260. - 170. * seed).powi(2)).max(0.).sqrt();
        paint(170. - sun, 170. + sun, [255, 250, 235]);
        for hill in [1., 2., 3., 4.] {
            paint(ridge(hill), if hill < 4. { ridge(hill + 1.) + 1. } else { f32::MAX }, shade(hill / 4.));
        }
    }
    pixels
}
