<?xml version="1.0" ?>
<System openmmVersion="8.5" type="System" version="1">
	<PeriodicBoxVectors>
		<A x="1.8" y="0" z="0"/>
		<B x="0" y="1.8" z="0"/>
		<C x="0" y="0" z="1.8"/>
	</PeriodicBoxVectors>
	<Particles>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="0">
			<TwoParticleAverageSite p1="0" p2="1" w1=".3" w2=".7"/>
		</Particle>
		<Particle mass="0">
			<ThreeParticleAverageSite p1="0" p2="1" p3="2" w1=".2" w2=".3" w3=".5"/>
		</Particle>
		<Particle mass="0">
			<OutOfPlaneSite p1="3" p2="1" p3="2" w12=".3" w13=".2" wc="4"/>
		</Particle>
		<Particle mass="0">
			<LocalCoordinatesSite p1="0" p2="1" p3="2" pos1=".03" pos2=".02" pos3=".04" wo1=".5" wo2=".3" wo3=".2" wx1="-1" wx2=".6" wx3=".4" wy1="0" wy2="-1" wy3="1"/>
		</Particle>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="0">
			<TwoParticleAverageSite p1="7" p2="8" w1=".3" w2=".7"/>
		</Particle>
		<Particle mass="0">
			<ThreeParticleAverageSite p1="7" p2="8" p3="9" w1=".2" w2=".3" w3=".5"/>
		</Particle>
		<Particle mass="0">
			<OutOfPlaneSite p1="10" p2="8" p3="9" w12=".3" w13=".2" wc="4"/>
		</Particle>
		<Particle mass="0">
			<LocalCoordinatesSite p1="7" p2="8" p3="9" pos1=".03" pos2=".02" pos3=".04" wo1=".5" wo2=".3" wo3=".2" wx1="-1" wx2=".6" wx3=".4" wy1="0" wy2="-1" wy3="1"/>
		</Particle>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="0">
			<TwoParticleAverageSite p1="14" p2="15" w1=".3" w2=".7"/>
		</Particle>
		<Particle mass="0">
			<ThreeParticleAverageSite p1="14" p2="15" p3="16" w1=".2" w2=".3" w3=".5"/>
		</Particle>
		<Particle mass="0">
			<OutOfPlaneSite p1="17" p2="15" p3="16" w12=".3" w13=".2" wc="4"/>
		</Particle>
		<Particle mass="0">
			<LocalCoordinatesSite p1="14" p2="15" p3="16" pos1=".03" pos2=".02" pos3=".04" wo1=".5" wo2=".3" wo3=".2" wx1="-1" wx2=".6" wx3=".4" wy1="0" wy2="-1" wy3="1"/>
		</Particle>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="0">
			<TwoParticleAverageSite p1="21" p2="22" w1=".3" w2=".7"/>
		</Particle>
		<Particle mass="0">
			<ThreeParticleAverageSite p1="21" p2="22" p3="23" w1=".2" w2=".3" w3=".5"/>
		</Particle>
		<Particle mass="0">
			<OutOfPlaneSite p1="24" p2="22" p3="23" w12=".3" w13=".2" wc="4"/>
		</Particle>
		<Particle mass="0">
			<LocalCoordinatesSite p1="21" p2="22" p3="23" pos1=".03" pos2=".02" pos3=".04" wo1=".5" wo2=".3" wo3=".2" wx1="-1" wx2=".6" wx3=".4" wy1="0" wy2="-1" wy3="1"/>
		</Particle>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="0">
			<TwoParticleAverageSite p1="28" p2="29" w1=".3" w2=".7"/>
		</Particle>
		<Particle mass="0">
			<ThreeParticleAverageSite p1="28" p2="29" p3="30" w1=".2" w2=".3" w3=".5"/>
		</Particle>
		<Particle mass="0">
			<OutOfPlaneSite p1="31" p2="29" p3="30" w12=".3" w13=".2" wc="4"/>
		</Particle>
		<Particle mass="0">
			<LocalCoordinatesSite p1="28" p2="29" p3="30" pos1=".03" pos2=".02" pos3=".04" wo1=".5" wo2=".3" wo3=".2" wx1="-1" wx2=".6" wx3=".4" wy1="0" wy2="-1" wy3="1"/>
		</Particle>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="0">
			<TwoParticleAverageSite p1="35" p2="36" w1=".3" w2=".7"/>
		</Particle>
		<Particle mass="0">
			<ThreeParticleAverageSite p1="35" p2="36" p3="37" w1=".2" w2=".3" w3=".5"/>
		</Particle>
		<Particle mass="0">
			<OutOfPlaneSite p1="38" p2="36" p3="37" w12=".3" w13=".2" wc="4"/>
		</Particle>
		<Particle mass="0">
			<LocalCoordinatesSite p1="35" p2="36" p3="37" pos1=".03" pos2=".02" pos3=".04" wo1=".5" wo2=".3" wo3=".2" wx1="-1" wx2=".6" wx3=".4" wy1="0" wy2="-1" wy3="1"/>
		</Particle>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="0">
			<TwoParticleAverageSite p1="42" p2="43" w1=".3" w2=".7"/>
		</Particle>
		<Particle mass="0">
			<ThreeParticleAverageSite p1="42" p2="43" p3="44" w1=".2" w2=".3" w3=".5"/>
		</Particle>
		<Particle mass="0">
			<OutOfPlaneSite p1="45" p2="43" p3="44" w12=".3" w13=".2" wc="4"/>
		</Particle>
		<Particle mass="0">
			<LocalCoordinatesSite p1="42" p2="43" p3="44" pos1=".03" pos2=".02" pos3=".04" wo1=".5" wo2=".3" wo3=".2" wx1="-1" wx2=".6" wx3=".4" wy1="0" wy2="-1" wy3="1"/>
		</Particle>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="12"/>
		<Particle mass="0">
			<TwoParticleAverageSite p1="49" p2="50" w1=".3" w2=".7"/>
		</Particle>
		<Particle mass="0">
			<ThreeParticleAverageSite p1="49" p2="50" p3="51" w1=".2" w2=".3" w3=".5"/>
		</Particle>
		<Particle mass="0">
			<OutOfPlaneSite p1="52" p2="50" p3="51" w12=".3" w13=".2" wc="4"/>
		</Particle>
		<Particle mass="0">
			<LocalCoordinatesSite p1="49" p2="50" p3="51" pos1=".03" pos2=".02" pos3=".04" wo1=".5" wo2=".3" wo3=".2" wx1="-1" wx2=".6" wx3=".4" wy1="0" wy2="-1" wy3="1"/>
		</Particle>
	</Particles>
	<Constraints/>
	<Forces>
		<Force alpha="3.5" cutoff=".8" dispersionCorrection="1" ewaldTolerance=".0005" exceptionsUsePeriodic="0" forceGroup="0" includeDirectSpace="1" ljAlpha="0" ljnx="0" ljny="0" ljnz="0" method="4" name="NonbondedForce" nx="16" ny="16" nz="16" recipForceGroup="-1" rfDielectric="78.3" switchingDistance="-1" type="NonbondedForce" useSwitchingFunction="0" version="4">
			<GlobalParameters/>
			<ParticleOffsets/>
			<ExceptionOffsets/>
			<Particles>
				<Particle eps=".4" q=".4" sig=".3"/>
				<Particle eps=".4" q=".3" sig=".3"/>
				<Particle eps=".4" q=".2" sig=".3"/>
				<Particle eps="0" q="-.1" sig=".3"/>
				<Particle eps="0" q="-.2" sig=".3"/>
				<Particle eps="0" q="-.25" sig=".3"/>
				<Particle eps="0" q="-.35" sig=".3"/>
				<Particle eps=".4" q=".4" sig=".3"/>
				<Particle eps=".4" q=".3" sig=".3"/>
				<Particle eps=".4" q=".2" sig=".3"/>
				<Particle eps="0" q="-.1" sig=".3"/>
				<Particle eps="0" q="-.2" sig=".3"/>
				<Particle eps="0" q="-.25" sig=".3"/>
				<Particle eps="0" q="-.35" sig=".3"/>
				<Particle eps=".4" q=".4" sig=".3"/>
				<Particle eps=".4" q=".3" sig=".3"/>
				<Particle eps=".4" q=".2" sig=".3"/>
				<Particle eps="0" q="-.1" sig=".3"/>
				<Particle eps="0" q="-.2" sig=".3"/>
				<Particle eps="0" q="-.25" sig=".3"/>
				<Particle eps="0" q="-.35" sig=".3"/>
				<Particle eps=".4" q=".4" sig=".3"/>
				<Particle eps=".4" q=".3" sig=".3"/>
				<Particle eps=".4" q=".2" sig=".3"/>
				<Particle eps="0" q="-.1" sig=".3"/>
				<Particle eps="0" q="-.2" sig=".3"/>
				<Particle eps="0" q="-.25" sig=".3"/>
				<Particle eps="0" q="-.35" sig=".3"/>
				<Particle eps=".4" q=".4" sig=".3"/>
				<Particle eps=".4" q=".3" sig=".3"/>
				<Particle eps=".4" q=".2" sig=".3"/>
				<Particle eps="0" q="-.1" sig=".3"/>
				<Particle eps="0" q="-.2" sig=".3"/>
				<Particle eps="0" q="-.25" sig=".3"/>
				<Particle eps="0" q="-.35" sig=".3"/>
				<Particle eps=".4" q=".4" sig=".3"/>
				<Particle eps=".4" q=".3" sig=".3"/>
				<Particle eps=".4" q=".2" sig=".3"/>
				<Particle eps="0" q="-.1" sig=".3"/>
				<Particle eps="0" q="-.2" sig=".3"/>
				<Particle eps="0" q="-.25" sig=".3"/>
				<Particle eps="0" q="-.35" sig=".3"/>
				<Particle eps=".4" q=".4" sig=".3"/>
				<Particle eps=".4" q=".3" sig=".3"/>
				<Particle eps=".4" q=".2" sig=".3"/>
				<Particle eps="0" q="-.1" sig=".3"/>
				<Particle eps="0" q="-.2" sig=".3"/>
				<Particle eps="0" q="-.25" sig=".3"/>
				<Particle eps="0" q="-.35" sig=".3"/>
				<Particle eps=".4" q=".4" sig=".3"/>
				<Particle eps=".4" q=".3" sig=".3"/>
				<Particle eps=".4" q=".2" sig=".3"/>
				<Particle eps="0" q="-.1" sig=".3"/>
				<Particle eps="0" q="-.2" sig=".3"/>
				<Particle eps="0" q="-.25" sig=".3"/>
				<Particle eps="0" q="-.35" sig=".3"/>
			</Particles>
			<Exceptions>
				<Exception eps="0" p1="0" p2="1" q="0" sig="1"/>
				<Exception eps="0" p1="0" p2="2" q="0" sig="1"/>
				<Exception eps="0" p1="0" p2="3" q="0" sig="1"/>
				<Exception eps="0" p1="0" p2="4" q="0" sig="1"/>
				<Exception eps="0" p1="0" p2="5" q="0" sig="1"/>
				<Exception eps="0" p1="0" p2="6" q="0" sig="1"/>
				<Exception eps="0" p1="1" p2="2" q="0" sig="1"/>
				<Exception eps="0" p1="1" p2="3" q="0" sig="1"/>
				<Exception eps="0" p1="1" p2="4" q="0" sig="1"/>
				<Exception eps="0" p1="1" p2="5" q="0" sig="1"/>
				<Exception eps="0" p1="1" p2="6" q="0" sig="1"/>
				<Exception eps="0" p1="2" p2="3" q="0" sig="1"/>
				<Exception eps="0" p1="2" p2="4" q="0" sig="1"/>
				<Exception eps="0" p1="2" p2="5" q="0" sig="1"/>
				<Exception eps="0" p1="2" p2="6" q="0" sig="1"/>
				<Exception eps="0" p1="3" p2="4" q="0" sig="1"/>
				<Exception eps="0" p1="3" p2="5" q="0" sig="1"/>
				<Exception eps="0" p1="3" p2="6" q="0" sig="1"/>
				<Exception eps="0" p1="4" p2="5" q="0" sig="1"/>
				<Exception eps="0" p1="4" p2="6" q="0" sig="1"/>
				<Exception eps="0" p1="5" p2="6" q="0" sig="1"/>
				<Exception eps="0" p1="7" p2="8" q="0" sig="1"/>
				<Exception eps="0" p1="7" p2="9" q="0" sig="1"/>
				<Exception eps="0" p1="7" p2="10" q="0" sig="1"/>
				<Exception eps="0" p1="7" p2="11" q="0" sig="1"/>
				<Exception eps="0" p1="7" p2="12" q="0" sig="1"/>
				<Exception eps="0" p1="7" p2="13" q="0" sig="1"/>
				<Exception eps="0" p1="8" p2="9" q="0" sig="1"/>
				<Exception eps="0" p1="8" p2="10" q="0" sig="1"/>
				<Exception eps="0" p1="8" p2="11" q="0" sig="1"/>
				<Exception eps="0" p1="8" p2="12" q="0" sig="1"/>
				<Exception eps="0" p1="8" p2="13" q="0" sig="1"/>
				<Exception eps="0" p1="9" p2="10" q="0" sig="1"/>
				<Exception eps="0" p1="9" p2="11" q="0" sig="1"/>
				<Exception eps="0" p1="9" p2="12" q="0" sig="1"/>
				<Exception eps="0" p1="9" p2="13" q="0" sig="1"/>
				<Exception eps="0" p1="10" p2="11" q="0" sig="1"/>
				<Exception eps="0" p1="10" p2="12" q="0" sig="1"/>
				<Exception eps="0" p1="10" p2="13" q="0" sig="1"/>
				<Exception eps="0" p1="11" p2="12" q="0" sig="1"/>
				<Exception eps="0" p1="11" p2="13" q="0" sig="1"/>
				<Exception eps="0" p1="12" p2="13" q="0" sig="1"/>
				<Exception eps="0" p1="14" p2="15" q="0" sig="1"/>
				<Exception eps="0" p1="14" p2="16" q="0" sig="1"/>
				<Exception eps="0" p1="14" p2="17" q="0" sig="1"/>
				<Exception eps="0" p1="14" p2="18" q="0" sig="1"/>
				<Exception eps="0" p1="14" p2="19" q="0" sig="1"/>
				<Exception eps="0" p1="14" p2="20" q="0" sig="1"/>
				<Exception eps="0" p1="15" p2="16" q="0" sig="1"/>
				<Exception eps="0" p1="15" p2="17" q="0" sig="1"/>
				<Exception eps="0" p1="15" p2="18" q="0" sig="1"/>
				<Exception eps="0" p1="15" p2="19" q="0" sig="1"/>
				<Exception eps="0" p1="15" p2="20" q="0" sig="1"/>
				<Exception eps="0" p1="16" p2="17" q="0" sig="1"/>
				<Exception eps="0" p1="16" p2="18" q="0" sig="1"/>
				<Exception eps="0" p1="16" p2="19" q="0" sig="1"/>
				<Exception eps="0" p1="16" p2="20" q="0" sig="1"/>
				<Exception eps="0" p1="17" p2="18" q="0" sig="1"/>
				<Exception eps="0" p1="17" p2="19" q="0" sig="1"/>
				<Exception eps="0" p1="17" p2="20" q="0" sig="1"/>
				<Exception eps="0" p1="18" p2="19" q="0" sig="1"/>
				<Exception eps="0" p1="18" p2="20" q="0" sig="1"/>
				<Exception eps="0" p1="19" p2="20" q="0" sig="1"/>
				<Exception eps="0" p1="21" p2="22" q="0" sig="1"/>
				<Exception eps="0" p1="21" p2="23" q="0" sig="1"/>
				<Exception eps="0" p1="21" p2="24" q="0" sig="1"/>
				<Exception eps="0" p1="21" p2="25" q="0" sig="1"/>
				<Exception eps="0" p1="21" p2="26" q="0" sig="1"/>
				<Exception eps="0" p1="21" p2="27" q="0" sig="1"/>
				<Exception eps="0" p1="22" p2="23" q="0" sig="1"/>
				<Exception eps="0" p1="22" p2="24" q="0" sig="1"/>
				<Exception eps="0" p1="22" p2="25" q="0" sig="1"/>
				<Exception eps="0" p1="22" p2="26" q="0" sig="1"/>
				<Exception eps="0" p1="22" p2="27" q="0" sig="1"/>
				<Exception eps="0" p1="23" p2="24" q="0" sig="1"/>
				<Exception eps="0" p1="23" p2="25" q="0" sig="1"/>
				<Exception eps="0" p1="23" p2="26" q="0" sig="1"/>
				<Exception eps="0" p1="23" p2="27" q="0" sig="1"/>
				<Exception eps="0" p1="24" p2="25" q="0" sig="1"/>
				<Exception eps="0" p1="24" p2="26" q="0" sig="1"/>
				<Exception eps="0" p1="24" p2="27" q="0" sig="1"/>
				<Exception eps="0" p1="25" p2="26" q="0" sig="1"/>
				<Exception eps="0" p1="25" p2="27" q="0" sig="1"/>
				<Exception eps="0" p1="26" p2="27" q="0" sig="1"/>
				<Exception eps="0" p1="28" p2="29" q="0" sig="1"/>
				<Exception eps="0" p1="28" p2="30" q="0" sig="1"/>
				<Exception eps="0" p1="28" p2="31" q="0" sig="1"/>
				<Exception eps="0" p1="28" p2="32" q="0" sig="1"/>
				<Exception eps="0" p1="28" p2="33" q="0" sig="1"/>
				<Exception eps="0" p1="28" p2="34" q="0" sig="1"/>
				<Exception eps="0" p1="29" p2="30" q="0" sig="1"/>
				<Exception eps="0" p1="29" p2="31" q="0" sig="1"/>
				<Exception eps="0" p1="29" p2="32" q="0" sig="1"/>
				<Exception eps="0" p1="29" p2="33" q="0" sig="1"/>
				<Exception eps="0" p1="29" p2="34" q="0" sig="1"/>
				<Exception eps="0" p1="30" p2="31" q="0" sig="1"/>
				<Exception eps="0" p1="30" p2="32" q="0" sig="1"/>
				<Exception eps="0" p1="30" p2="33" q="0" sig="1"/>
				<Exception eps="0" p1="30" p2="34" q="0" sig="1"/>
				<Exception eps="0" p1="31" p2="32" q="0" sig="1"/>
				<Exception eps="0" p1="31" p2="33" q="0" sig="1"/>
				<Exception eps="0" p1="31" p2="34" q="0" sig="1"/>
				<Exception eps="0" p1="32" p2="33" q="0" sig="1"/>
				<Exception eps="0" p1="32" p2="34" q="0" sig="1"/>
				<Exception eps="0" p1="33" p2="34" q="0" sig="1"/>
				<Exception eps="0" p1="35" p2="36" q="0" sig="1"/>
				<Exception eps="0" p1="35" p2="37" q="0" sig="1"/>
				<Exception eps="0" p1="35" p2="38" q="0" sig="1"/>
				<Exception eps="0" p1="35" p2="39" q="0" sig="1"/>
				<Exception eps="0" p1="35" p2="40" q="0" sig="1"/>
				<Exception eps="0" p1="35" p2="41" q="0" sig="1"/>
				<Exception eps="0" p1="36" p2="37" q="0" sig="1"/>
				<Exception eps="0" p1="36" p2="38" q="0" sig="1"/>
				<Exception eps="0" p1="36" p2="39" q="0" sig="1"/>
				<Exception eps="0" p1="36" p2="40" q="0" sig="1"/>
				<Exception eps="0" p1="36" p2="41" q="0" sig="1"/>
				<Exception eps="0" p1="37" p2="38" q="0" sig="1"/>
				<Exception eps="0" p1="37" p2="39" q="0" sig="1"/>
				<Exception eps="0" p1="37" p2="40" q="0" sig="1"/>
				<Exception eps="0" p1="37" p2="41" q="0" sig="1"/>
				<Exception eps="0" p1="38" p2="39" q="0" sig="1"/>
				<Exception eps="0" p1="38" p2="40" q="0" sig="1"/>
				<Exception eps="0" p1="38" p2="41" q="0" sig="1"/>
				<Exception eps="0" p1="39" p2="40" q="0" sig="1"/>
				<Exception eps="0" p1="39" p2="41" q="0" sig="1"/>
				<Exception eps="0" p1="40" p2="41" q="0" sig="1"/>
				<Exception eps="0" p1="42" p2="43" q="0" sig="1"/>
				<Exception eps="0" p1="42" p2="44" q="0" sig="1"/>
				<Exception eps="0" p1="42" p2="45" q="0" sig="1"/>
				<Exception eps="0" p1="42" p2="46" q="0" sig="1"/>
				<Exception eps="0" p1="42" p2="47" q="0" sig="1"/>
				<Exception eps="0" p1="42" p2="48" q="0" sig="1"/>
				<Exception eps="0" p1="43" p2="44" q="0" sig="1"/>
				<Exception eps="0" p1="43" p2="45" q="0" sig="1"/>
				<Exception eps="0" p1="43" p2="46" q="0" sig="1"/>
				<Exception eps="0" p1="43" p2="47" q="0" sig="1"/>
				<Exception eps="0" p1="43" p2="48" q="0" sig="1"/>
				<Exception eps="0" p1="44" p2="45" q="0" sig="1"/>
				<Exception eps="0" p1="44" p2="46" q="0" sig="1"/>
				<Exception eps="0" p1="44" p2="47" q="0" sig="1"/>
				<Exception eps="0" p1="44" p2="48" q="0" sig="1"/>
				<Exception eps="0" p1="45" p2="46" q="0" sig="1"/>
				<Exception eps="0" p1="45" p2="47" q="0" sig="1"/>
				<Exception eps="0" p1="45" p2="48" q="0" sig="1"/>
				<Exception eps="0" p1="46" p2="47" q="0" sig="1"/>
				<Exception eps="0" p1="46" p2="48" q="0" sig="1"/>
				<Exception eps="0" p1="47" p2="48" q="0" sig="1"/>
				<Exception eps="0" p1="49" p2="50" q="0" sig="1"/>
				<Exception eps="0" p1="49" p2="51" q="0" sig="1"/>
				<Exception eps="0" p1="49" p2="52" q="0" sig="1"/>
				<Exception eps="0" p1="49" p2="53" q="0" sig="1"/>
				<Exception eps="0" p1="49" p2="54" q="0" sig="1"/>
				<Exception eps="0" p1="49" p2="55" q="0" sig="1"/>
				<Exception eps="0" p1="50" p2="51" q="0" sig="1"/>
				<Exception eps="0" p1="50" p2="52" q="0" sig="1"/>
				<Exception eps="0" p1="50" p2="53" q="0" sig="1"/>
				<Exception eps="0" p1="50" p2="54" q="0" sig="1"/>
				<Exception eps="0" p1="50" p2="55" q="0" sig="1"/>
				<Exception eps="0" p1="51" p2="52" q="0" sig="1"/>
				<Exception eps="0" p1="51" p2="53" q="0" sig="1"/>
				<Exception eps="0" p1="51" p2="54" q="0" sig="1"/>
				<Exception eps="0" p1="51" p2="55" q="0" sig="1"/>
				<Exception eps="0" p1="52" p2="53" q="0" sig="1"/>
				<Exception eps="0" p1="52" p2="54" q="0" sig="1"/>
				<Exception eps="0" p1="52" p2="55" q="0" sig="1"/>
				<Exception eps="0" p1="53" p2="54" q="0" sig="1"/>
				<Exception eps="0" p1="53" p2="55" q="0" sig="1"/>
				<Exception eps="0" p1="54" p2="55" q="0" sig="1"/>
			</Exceptions>
		</Force>
	</Forces>
</System>
